import json

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Candidate, Item, Label, Line, Recording, Release, ReleasedRecording, Span
from benchside.operations import deletion
from benchside.projects import bins
from benchside.questions import service as questions
from benchside.recordings.service import set_goal_document
from benchside.releases import card
from tests.support.processes import benchside
from tests.support.published import item, write_guessable
from tests.support.world import load, rows, save


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def change(table, condition=True, **values):
    with transaction() as db:
        for row in rows(table, condition):
            db.add(row.sqlmodel_update(values))


def reword(world, **changes):
    with transaction() as db:
        first = fetch(db, Item, rows(Item, Item.position == 0)[0].id)
        questions.revise(db, first, first.version, world.owner.id, **changes)
        first.state = "accepted"


@pytest.mark.slow
def test_a_release_gives_the_same_bytes_whatever_is_edited_later(world, owner, tmp_path):
    assert benchside("release", "aspirin").stdout == "v1\n"
    url = f"/releases/{rows(Release)[0].id}/export"
    benchside("export", "aspirin", "--release", "v1", "--full", "--out", tmp_path / "before")
    downloads = [owner.get(url).content, owner.get(f"{url}?public=true").content]

    reword(world, question="Something else?")
    change(Item, Item.position == 1, state="rejected")
    change(Line, text="Other words")
    change(Recording, intro_seconds=12, duration=99)
    change(Label, Label.name == "PLAN", name="INTENTION", former_names=["PLAN"])

    benchside("export", "aspirin", "--release", "v1", "--full", "--out", tmp_path / "after", cold=True)
    assert contents(tmp_path / "before") == contents(tmp_path / "after")
    assert "transcripts/aspirin_transcript.json" in contents(tmp_path / "after")
    assert downloads == [owner.get(url).content, owner.get(f"{url}?public=true").content]
    assert benchside("release", "default").stdout == "v2\n"
    assert len({each.content_hash for each in rows(Release)}) == 2


@pytest.mark.slow
def test_the_card_says_who_wrote_what_how_much_was_edited_and_what_can_be_guessed(world, tmp_path):
    load(write_guessable(tmp_path / "wide"))
    change(Item, Item.group == "stage1", model="gemini:pro", saw_video=True)
    with transaction() as db:
        edited = fetch(db, Item, rows(Item, Item.annotation_id == "gloves")[0].id)
        questions.revise(db, edited, 1, world.owner.id, answer="Correct")
        edited.state = "accepted"
    warned = benchside("release", "default", "--name", "first").stderr
    assert (
        "Prepared when (stage2) can be guessed without the video, for example from the widest time" in warned
    )
    benchside("export", "default", "--release", "first", "--out", tmp_path / "out")
    files = contents(tmp_path / "out")
    assert sorted(files) == [
        "DATA_CARD.md",
        *(f"{name}/{file}.json" for name in ("aspirin", "wide") for file in ("item_metadata", "vqa")),
    ]
    card = files["DATA_CARD.md"].decode()
    for line in (
        "| Why (stage1) | 2 | 1 (50%) | 17% |",
        "| gemini:pro | Why | yes | 2 |",
        "| Unequal widths | 40 |",
        "the widest time: 98.4",
    ):
        assert line in card


def test_the_card_sees_through_a_redraw_to_the_edits_before_it_and_credits_its_writer(world):
    with transaction() as db:
        edited, restored = (fetch(db, Item, each.id) for each in rows(Item, Item.group == "stage1"))
        questions.revise(db, edited, 1, world.owner.id, answer="Correct")
        questions.revise(db, edited, 2, None, distractors=["New", "Also new"])
        for text in ("New", "Also new"):
            questions.add_candidate(
                db, Candidate(item_id=edited.id, source="blind", text=text, model="gemini:pro")
            )
        questions.revise(db, restored, 1, None, distractors=["Worse", "Far worse"])
        questions.revise(db, restored, 2, world.owner.id, distractors=["Wrong", "Also wrong"])
        edited.state = restored.state = "accepted"
    benchside("release", "default")
    for line in ("| Why (stage1) | 2 | 1 (50%) | 17% |", "| gemini:pro | 2 |", "| unknown | 4 |"):
        assert line in rows(Release)[0].card


def test_a_public_export_drops_what_is_private_and_lists_what_it_cannot(world, tmp_path):
    items = [
        item(
            "a",
            "stage1",
            "To be safe",
            "For luck",
            question="Why does Will stir?",
            rationale="He says so",
            who="Will",
        ),
        item("b", "stage1", "To chill the flask now so the crystals form", "It will boil"),
    ]
    load(save(tmp_path / "more.json", items), name="aspirin")
    change(Line, Line.position == 0, speaker_label="Will Okafor")
    done = benchside("export", "aspirin", "--public", "--out", tmp_path / "out")
    files = contents(tmp_path / "out")
    assert [sorted(set(items[0]) - set(each)) for each in json.loads(files["vqa.json"])] == [
        ["rationale", "who"]
    ] * 5
    assert b"aspirin" not in files["item_metadata.json"]
    assert [line.split(": ")[1] for line in done.stderr.splitlines()[1:]] == [
        "aspirin, a:stage1 names Will.",
        "aspirin, b:stage1 quotes “chill the flask now so the crystals”.",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--public --full", "Choose one"),
        ("--release v1 --drafts", "no drafts"),
        ("--release v9", "no release called"),
    ],
)
def test_exports_that_make_no_sense_are_refused(world, tmp_path, flags, message):
    assert (
        message in benchside("export", "aspirin", "--out", tmp_path / "out", *flags.split(), expect=1).stderr
    )


def test_a_name_is_used_once_and_a_release_is_never_empty(world, owner):
    url = f"/projects/{world.project.id}/releases"
    assert [owner.post(url, data={"name": "v2"}).status_code for _ in range(2)] == [204, 409]
    owner.post(url)
    assert {each.name for each in rows(Release)} == {"v2", "v3"}
    change(Item, state="draft")
    assert "no accepted items" in owner.post(url).text


def meanwhile(monkeypatch, act):
    """Have somebody else act once, between a freeze's reading and its writing."""
    write = card.write

    def after_acting(*arguments):
        monkeypatch.setattr(card, "write", write)
        act()
        return write(*arguments)

    monkeypatch.setattr(card, "write", after_acting)


def withdraw(world):
    with transaction() as db:
        deletion.delete_for_good(db, world.owner, fetch(db, Recording, world.recording.id))


def test_of_two_releases_with_one_name_at_once_the_later_is_refused(world, owner, monkeypatch):
    url = f"/projects/{world.project.id}/releases"
    meanwhile(monkeypatch, lambda: owner.post(url, data={"name": "spring"}))
    refused = owner.post(url, data={"name": "spring"})
    assert (refused.status_code, len(rows(Release))) == (409, 1)
    assert "called “spring” already" in refused.text


def test_a_recording_deleted_during_a_freeze_gets_into_no_release(world, owner, monkeypatch):
    meanwhile(monkeypatch, lambda: withdraw(world))
    assert "Freeze again" in owner.post(f"/projects/{world.project.id}/releases").text
    assert not rows(Release)


def test_a_release_emptied_by_a_deletion_lists_no_items(world, owner):
    url = f"/projects/{world.project.id}/releases"
    owner.post(url)
    withdraw(world)
    page = owner.get(url).text
    assert "It now holds no items." in page
    assert 'class="stages"' not in page
    assert "Download" not in page
    assert ">Delete</button>" in page


@pytest.mark.slow
def test_the_page_the_command_and_the_card_count_stale_items(world, owner):
    url = f"/projects/{world.project.id}/releases"
    assert "stale" not in owner.get(url).text
    change(Span, Span.annotation_id == "gloves", quote="other words")
    said = owner.get(url).text, benchside("release", "default").stderr, rows(Release)[0].card
    assert all("includes 1 stale item," in each for each in said)


def test_the_hash_covers_goal_documents(world, owner):
    for name, goal in (("a", "Make aspirin."), ("b", "Make aspirin."), ("c", "Make soap.")):
        with transaction() as db:
            set_goal_document(db, world.recording.id, "goal.txt", goal)
        owner.post(f"/projects/{world.project.id}/releases", data={"name": name})
    hashes = {each.name: each.content_hash for each in rows(Release)}
    assert hashes["a"] == hashes["b"] != hashes["c"]


@pytest.mark.slow
def test_a_name_too_long_for_the_file_system_is_shortened(world, tmp_path):
    change(Recording, name="酸" * 90)
    load(write_guessable(tmp_path / "wide"))
    benchside("export", "default", "--full", "--out", tmp_path / "out")
    [folder] = (tmp_path / "out").glob("酸*")
    assert {"vqa.json", f"transcripts/{folder.name}_transcript.json"} <= set(contents(folder))


def test_a_release_frozen_during_a_deletion_loses_the_recording_too(world, owner, monkeypatch):
    open_bin = bins.open_for

    def after_a_freeze(*arguments):
        owner.post(f"/projects/{world.project.id}/releases")
        return open_bin(*arguments)

    monkeypatch.setattr(bins, "open_for", after_a_freeze)
    withdraw(world)
    assert rows(Release)[0].withdrawals
    assert not rows(ReleasedRecording)
