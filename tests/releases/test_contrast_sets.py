import io
import json
from zipfile import ZipFile

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Item, Project, Recording, Release, ReleasedRevision, Revision, Span, now
from benchside.evaluation import hard_items
from benchside.questions import service as questions
from benchside.releases.archives import unzipped
from tests.operations.test_privacy import erase
from tests.questions.bench import change
from tests.support.auditing import answer_blind
from tests.support.contrast import add_set, load_remarks
from tests.support.processes import benchside
from tests.support.world import exported, load, rows, save


@pytest.fixture
def lab(world, tmp_path):
    return load_remarks(tmp_path / "lab")


@pytest.fixture
def sets(lab):
    """Two accepted sets."""
    made = [add_set(lab), add_set(lab)]
    for item, _ in (*made[0], *made[1]):
        change(item, state="accepted")
    return made


@pytest.fixture
def vqa(lab, sets):
    with transaction() as db:
        return json.loads(exported(db, lab)["vqa.json"])


def as_asked(recording_name, project="default"):
    [project] = rows(Project, Project.name == project)
    [recording] = rows(Recording, Recording.name == recording_name, Recording.project_id == project.id)
    with transaction() as db:
        items = questions.current(db, [recording.id], ["accepted"])
    return {
        item.key: (revision.contrast_set, *questions.as_asked(item, revision), revision.window)
        for item, revision in items
    }


def unzip(response):
    with ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def edit_alone(item):
    with transaction() as db:
        questions.revise(db, item := fetch(db, Item, item.id), 1, None, answer="Something else.")
        item.state = "accepted"


FAULTS = {
    "an item that is not accepted": lambda item, lab: change(item, state="draft"),
    "a rejected item": lambda item, lab: change(item, state="rejected"),
    "a stale item": lambda item, lab: change(rows(Span, Span.id == item.span_id)[0], deleted_at=now()),
    "an option without its own clip": lambda item, lab: edit_alone(item),
    "a clip inside the withheld intro": lambda item, lab: change(lab, intro_seconds=250),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_set_that_is_not_whole_stays_out_and_everything_says_why(cause, owner, world, lab, sets):
    FAULTS[cause](sets[0][0].item, lab)
    said, url = f"leaves out 1 set with {cause}.", f"/projects/{world.project.id}/releases"
    page = owner.get(url).text
    assert said in page
    assert "Freeze 6 accepted items" in page
    owner.post(url).raise_for_status()
    assert said in rows(Release)[0].card
    released = {each.revision_id for each in rows(ReleasedRevision)}
    assert [sum(each.id in released for _, each in members) for members in sets] == [0, 3]
    files = unzip(owner.get(f"/recordings/{lab.id}/export"))
    assert said in files["LEFT_OUT.txt"]
    assert len(json.loads(files["lab/vqa.json"])) == 3


def test_nothing_can_be_frozen_while_every_set_stays_out(owner, world, lab, sets):
    for item in rows(Item, Item.recording_id == world.recording.id):
        change(item, state="draft")
    for members in sets:
        FAULTS["a stale item"](members[0].item, lab)
    assert "disabled>Freeze" in owner.get(f"/projects/{world.project.id}/releases").text


def test_the_commands_say_what_stayed_out(sets, tmp_path):
    change(sets[0][0].item, state="draft")
    assert "leaves out 1 set" in benchside("export", "lab", "--out", tmp_path / "out").stderr
    assert not benchside("export", "lab", "--drafts", "--out", tmp_path / "all").stderr
    assert "Froze 3 items.\nA contrast set goes in whole" in benchside("release", "lab").stderr
    change(sets[1][0].item, state="rejected")
    assert "1 set with a rejected item, 1 set with an item" in benchside("release", "lab", expect=1).stderr


def test_a_set_keeps_its_id_order_and_clips_in_another_project(sets, tmp_path):
    benchside("export", "lab", "--public", "--out", tmp_path / "copy")
    for _ in range(2):
        assert not benchside("import", tmp_path / "copy", "--project", "other").stderr.count("Not imported")
    assert as_asked("copy", "other") == as_asked("lab")
    assert len(as_asked("lab")) == 6


def test_a_second_copy_in_one_project_gets_ids_of_its_own(vqa, tmp_path):
    load(save(tmp_path / "copy" / "vqa.json", vqa))
    original, copy = ({each[0] for each in as_asked(name).values()} for name in ("lab", "copy"))
    assert (len(copy), copy & original) == (2, set())


def test_the_other_formats_keep_the_id_and_the_order(owner, lab, sets, tmp_path):
    expected = [each[:3] for each in as_asked("lab").values()]
    url = f"/recordings/{lab.id}/export?format="
    lines = map(json.loads, unzip(owner.get(f"{url}jsonl"))["data/test.jsonl"].splitlines())
    assert [(each["contrast_set"], each["options"], each["answer_index"]) for each in lines] == expected
    written = json.loads(unzip(owner.get(f"{url}perceptioncomp"))["questions.json"])
    assert [
        (each["contrast_set"], [each[f"answer_choice_{n}"] for n in range(3)], each["answer_id"])
        for each in written
    ] == expected
    assert [each["key"] for each in written] == list("123456")
    report = json.loads(benchside("audit", save(tmp_path / "questions.json", written[1:]), "--json").stdout)
    assert [each["key"] for each in report["findings"] if each["check"] == "broken_set"] == ["2", "3"]


@pytest.mark.parametrize("damage", ["missing", "reordered"])
def test_a_files_broken_set_is_reported_and_not_imported(damage, vqa, tmp_path):
    vqa[0]["answer_position"] = (vqa[0]["answer_position"] + 1) % 3
    path = save(tmp_path / "copy" / "vqa.json", vqa[1:] if damage == "missing" else vqa)
    printed = benchside("audit", path).stdout
    assert f"Broken contrast set: {2 if damage == 'missing' else 3} findings" in printed
    assert "Not tested for meaning" in printed
    assert "1 contrast set that the file does not hold whole" in benchside("import", path).stderr
    assert len(as_asked("copy")) == 3


def test_an_import_never_adds_a_fourth_item_to_a_set(vqa, tmp_path):
    before, vqa[0]["annotation_id"] = as_asked("lab"), "swapped"
    done = benchside("import", save(tmp_path / "vqa.json", vqa), "--name", "lab")
    assert "1 contrast set of which the recording has some items already" in done.stderr
    assert as_asked("lab") == before


def test_another_tools_key_of_the_same_name_is_kept_as_it_is(vqa, tmp_path):
    load(save(tmp_path / "copy" / "vqa.json", [vqa[0] | {"answer_position": "left"}]))
    with transaction() as db:
        [row] = json.loads(exported(db, rows(Recording, Recording.name == "copy")[0])["vqa.json"])
    assert row == vqa[0] | {"answer_position": "left"}


def test_a_hard_subset_takes_or_leaves_whole_sets(world, lab, sets, tmp_path):
    missed = sets[0][0].item.key
    results = answer_blind(lab, tmp_path, "sieve", lambda key: key != missed)
    assert "Froze 3 items" in benchside("release", "lab", "--hard-by", "sieve").stderr
    assert {each.revision_id for each in rows(ReleasedRevision)} == {each.id for _, each in sets[0]}
    assert "| Why, contrast | – | – | – | 33.3 | at chance by construction |" in rows(Release)[0].card
    with transaction() as db:
        assert hard_items.counts(db, world.project.id, "sieve")["lab", "stage1"] == {"hard": 3, "easy": 3}
    assert '"n": 3' in benchside("score", results, "--hard-only", "--json").stdout


def test_a_withdrawn_interview_takes_the_rest_of_its_items_set_out_of_a_release(owner, world, lab, sets):
    benchside("release", "lab")
    change(world.recording, interview_of_id=lab.id)
    change(sets[0][0].item, span_id=rows(Span, Span.recording_id == world.recording.id)[0].id)
    owner.post(f"/projects/{world.project.id}/withdrawals", data={"name": "aspirin"}).raise_for_status()
    [release] = rows(Release)
    assert "with 3 items" in release.withdrawals[0]
    assert len(json.loads(unzipped(owner.get(f"/releases/{release.id}/export").content)["lab/vqa.json"])) == 3
    assert {each.revision_id for each in rows(ReleasedRevision)} == {each.id for _, each in sets[1]}
    assert erase().message == "Erased."
    assert len(rows(Revision, Revision.contrast_set == sets[0][0].revision.contrast_set)) == 2
    assert "Broken contrast set" in owner.get(f"/projects/{world.project.id}/audit/report").text
