import json
import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from benchside.db import transaction
from benchside.db.tables import Item, Job, JobKind, Project, Recording
from benchside.formats.conditions import BLIND
from benchside.formats.hub import read_rows
from benchside.publishing import leaderboard_page
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from benchside_workers.runner.loop import work_on
from tests.support.desk import Reviewer
from tests.support.evaluating import evaluate
from tests.support.exporting import filmed_release
from tests.support.processes import benchside
from tests.support.results import VIDEO, Bench, add_items, board_of, right, right_on, wrong
from tests.support.world import rows


@pytest.fixture
def bench(world, tmp_path):
    return Bench.alone_in(world, tmp_path)


def freeze(bench):
    with transaction() as db:
        return releases.freeze(db, None, Selection(bench.project, rows(Recording)))


def page_of(release, dev=None):
    with transaction() as db:
        return leaderboard_page.files(db, release, dev=dev)["leaderboard.html"].decode()


def words(page):
    return " ".join(re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL).split())


def test_a_release_without_results_has_no_page(bench, owner):
    release = freeze(bench)
    with transaction() as db:
        assert leaderboard_page.files(db, release) == {}
    assert "No model has answered" in owner.get(f"/releases/{release.id}/leaderboard").text


def test_it_ranks_conditions_apart_and_marks_imported_and_partial_runs(bench, owner):
    Reviewer(owner, rows(Item, Item.annotation_id == "s0")[0], answer_first=True).answer("The long reason 0")
    bench.run("whole", right_on(range(16)), VIDEO)
    bench.run("whole", right_on(range(6)))
    bench.run("part", right, VIDEO, items=bench.items[:4])
    release = freeze(bench)
    address = f"/releases/{release.id}/leaderboard"
    assert address in owner.get(bench.url, params={"release": release.id}).text
    assert address not in owner.get(bench.url).text
    text = words(owner.get(address).text)
    in_order = [
        f"all of release {release.name} : 20 questions about 1 recording",
        "Overall n 20 Why n 10 Inferred when n 10 Gain over blind",
        "Video only",
        "1 whole run elsewhere 80.0",
        "+50.0",
        "– part run elsewhere incomplete: 16 not asked 100.0",
        "n 4",
        "Blind A baseline",
        "1 whole run elsewhere 30.0",
        "People reviewers, before they saw the answer 100.0",
        "Chance 33.3 33.3 33.3",
        "A model that was run elsewhere answered beforehand",
        "An incomplete run",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), text)


def test_with_splits_it_covers_only_the_test_recordings(bench, tmp_path):
    test_items = add_items(tmp_path / "two", 5)
    bench.run("both", right, VIDEO)
    bench.run("both", wrong, VIDEO, items=test_items)
    bench.run("tested", right, VIDEO, items=test_items)
    bench.run("tuned", right, VIDEO)
    release = freeze(bench)
    text = words(page_of(release, {each.id for each in rows(Recording, Recording.name == "one")}))
    assert f"the test split of release {release.name} : 10 questions about 1 recording" in text
    assert re.search("1 ≈ tested run elsewhere 100.0.* 2 both run elsewhere 0.0", text)
    assert not re.search("tuned|incomplete", text)
    assert f"10 items of the test split of release {release.name}" in text
    assert "No human baseline" in text


def test_it_has_the_title_on_the_releases_card(bench):
    bench.run("m", right)
    release = freeze(bench)
    release.card_entries = {"title": "Acids & <bases>"}
    assert "Acids &amp; &lt;bases&gt;</h1>" in page_of(release)


def test_it_loads_nothing_and_holds_nothing_private(bench, owner):
    Reviewer(owner, rows(Item)[0], answer_first=True).answer("Heat")
    for model in ("/srv/lab/tuned", "hf//srv/lab/other", "served at http://gpu.example/v1", "<i>odd"):
        bench.run(model, right)
    [recording] = rows(Recording, Recording.name == "one")
    with transaction() as db:
        db.get(Recording, recording.id).name = "second floor"
    release = freeze(bench)
    page = page_of(release)
    assert all(name in page for name in ("tuned", "other", "served at", "&lt;i&gt;odd"))
    assert not re.search(r'href="(?!data:)|src=|url\(|@import|https?:', page)
    private = ["second floor", "/srv", "gpu.example", "Owner", "long reason", "Heat", "stage1?"]
    assert [each for each in [*private, recording.id, release.id, bench.project.id] if each in page] == []


@pytest.mark.slow
def test_a_data_set_holds_the_page_of_its_test_split(world, owner, openai_server, tmp_path):
    release = filmed_release(tmp_path, "lab", "titration")
    ids = [each.id for each in rows(Recording, Recording.name.in_(["lab", "titration"]))]
    evaluate(BLIND, recording_ids=ids)
    owner.post(f"/releases/{release.id}/publish", data={"dev": ids[0]}).raise_for_status()
    work_on(rows(Job, Job.kind == JobKind.EXPORT)[0].id)
    folder = ZipFile(BytesIO(owner.get(f"/releases/{release.id}/dataset", params={"dev": ids[0]}).content))
    files = {name.rpartition("/")[2]: folder.read(name) for name in folder.namelist()}
    count = len(read_rows(files["test.parquet"], "test.parquet"))
    text = words(files["leaderboard.html"].decode())
    assert f"the test split of release spring : {count} questions about 1 recording" in text
    assert "elsewhere" not in text


@pytest.mark.slow
def test_answers_to_the_test_split_are_ranked_once_it_is_published(world, owner, tmp_path):
    release = filmed_release(tmp_path, "lab", "titration")
    url, wanted = f"/projects/{release.project_id}/leaderboard", {"release": release.id}
    assert '">Prepared when</dt>' in owner.get(f"/projects/{release.project_id}/releases").text
    assert 'name="split"' not in owner.get(url, params=wanted).text
    out = tmp_path / "out"
    flags = "--release spring --format hub --dev lab --hide-answers"
    benchside("export", "default", *flags.split(), "--out", out)
    ids = [row.id for row in read_rows((out / "data/test.parquet").read_bytes(), "test")]
    (sent := tmp_path / "sent.json").write_text(json.dumps(dict.fromkeys(ids, "A")))
    benchside("import", sent, "--model", "theirs", "--condition", "blind")

    project = rows(Project, Project.id == release.project_id)[0]
    ranks = {
        split: [row.rank for row in board_of(project, split=split, **wanted).rows]
        for split in ("", "test", "dev", "all")
    }
    assert ranks == {"": [1], "test": [1], "dev": [], "all": [None]}
    [lab] = rows(Recording, Recording.name == "lab")
    assert len(board_of(project, recording=lab.id, **wanted).items) == len(ids)
    assert "See them ranked" in owner.get(url).text
    assert 'name="split"' in owner.get(url, params=wanted).text
    for address in (f"/releases/{release.id}/leaderboard?", f"{url}/export?release={release.id}&format=md&"):
        tested, whole = (words(owner.get(f"{address}split={each}").text) for each in ("", "all"))
        assert f"{len(ids)} items of the test split" in tested
        assert "incomplete:" not in tested
        assert "incomplete: covers 1 of 2" in whole
