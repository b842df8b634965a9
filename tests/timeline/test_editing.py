import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Recording, TimelineEntry, new_id
from benchside.formats.clip_states import StateRow
from benchside.formats.timeline import Entry
from benchside.timeline import clip_states
from benchside.timeline.replacement import IMPORTED
from tests.support.timeline_editor import Editor, adding, changing, deleting, undoing
from tests.support.world import colleague, load, rows, write_transcript

DRAFT = [Entry(0, 10, "Weighs"), Entry(10, 20, "Pours", conflicts=("Red or blue?",)), Entry(20, 30, "Stirs")]


@pytest.fixture
def editor(owner, world):
    editor = Editor(owner, world.recording)
    editor.draft(DRAFT)
    return editor


def test_an_edit_sent_twice_is_applied_once(editor):
    split, edit_id = [changing(editor.entries[0], end=4), adding(4, 10, "Tares")], new_id()
    assert [editor.send(*split, edit_id=edit_id).status_code for _ in range(2)] == [200, 200]
    assert editor.gist[:3] == [(0, 4, "Weighs"), (4, 10, "Tares"), (10, 20, "Pours")]


def test_an_invalid_timeline_is_kept_and_its_faults_are_named(editor):
    first, _, last = editor.entries
    reply = editor.send(changing(first, end=13), changing(last, start=25)).json()
    assert [(finding["message"], finding["is_fault"]) for finding in reply["findings"]] == [
        ("Two actions overlap by 3.0 s at 0:10.", True),
        ("No action from 0:20 to 0:25.", False),
    ]


@pytest.fixture
def bea(editor, browser_of, world):
    return Editor(browser_of(colleague("Bea", world.project, "reviewer")), world.recording)


def test_changes_to_different_fields_merge(editor, bea):
    second = editor.entries[1]
    bea.send(changing(second, end=19, conflicts=[]))
    assert editor.send(changing(second, text="Decants")).status_code == 200
    assert (editor.gist[1], editor.entries[1]["conflicts"]) == ((10, 19, "Decants"), [])


@pytest.mark.parametrize(
    ("theirs", "mine", "message"),
    [
        ({"text": "Pours slowly"}, {"text": "Then pours"}, "changed by Bea"),
        ({"end": 18}, {"end": 19}, "changed by Bea"),
        ({"start": 16}, {"end": 14}, "changed by Bea"),
        ({"text": "Decants"}, None, "changed by Bea"),
        (None, {"text": "Decants"}, "deleted by Bea"),
    ],
)
def test_an_edit_that_clashes_is_refused_whole(editor, bea, theirs, mine, message):
    first, second, _ = editor.entries
    bea.send(changing(second, **theirs) if theirs else deleting(second), keep_out=True)
    before = editor.entries
    refused = editor.send(
        changing(first, text="Tares"), changing(second, **mine) if mine else deleting(second)
    )
    assert (refused.status_code, editor.entries) == (409, before)
    assert message in refused.text


def test_a_clash_names_the_colleague_even_after_a_merge(editor, bea):
    first = editor.entries[0]
    bea.send(changing(first, text="Tares"))
    editor.send(moved := changing(first, end=9))
    assert "changed by Bea" in editor.send(changing(moved["after"], text="Zeroes")).text


def test_two_people_who_do_the_same_do_it_once(editor, bea):
    first, _, last = editor.entries
    for person in (bea, editor):
        half = adding(5, 10, "Weighs")
        assert person.send(half, changing(first, end=5), deleting(last)).status_code == 200
    editor.send(changing(half["after"] | {"id": half["id"]}, text="Tares"))
    assert editor.gist == [(0, 5, "Weighs"), (5, 10, "Tares"), (10, 20, "Pours")]


def test_undo_leaves_a_colleagues_change_safe_from_a_rerun(editor, bea):
    editor.send(reworded := changing(editor.entries[0], text="Tares"))
    bea.send(changing(bea.entries[0], end=8))
    editor.send(undoing(reworded))
    editor.draft([Entry(0, 30, "Works")])
    assert editor.gist == [(0, 8, "Weighs"), (8, 30, "Works")]


def test_a_rerun_keeps_the_id_of_an_unchanged_entry(editor):
    first = editor.entries[0]
    editor.draft([DRAFT[0], Entry(10, 30, "Works")], "another model")
    assert editor.entries[0] == first | {"made_by": "another model"}


def test_an_edit_of_entries_that_a_rerun_replaced_lands_as_if_it_had_come_first(editor):
    first, second, third = editor.entries
    editor.draft([Entry(0, 40, "Works")])
    editor.send(changing(first, end=12), changing(second, start=12))
    editor.send(deleting(third), keep_out=True)
    assert editor.gist == [(0, 12, "Weighs"), (12, 20, "Pours"), (30, 40, "Works")]


def test_an_entry_that_a_colleague_joined_is_not_brought_back_unasked(editor, bea):
    first, second, _ = editor.entries
    bea.send(changing(first, end=20), deleting(second))
    editor.draft([Entry(0, 30, "Works")])
    assert "joined or removed" in editor.send(changing(second, text="Decants")).text
    assert editor.gist == [(0, 20, "Weighs"), (20, 30, "Works")]


def test_a_poll_is_sent_only_the_version_until_something_changes(editor, bea):
    version = editor.contents()["version"]
    assert editor.contents(since=version) == {"version": version}
    bea.send(changing(bea.entries[0], text="Tares"))
    assert editor.contents(since=version)["entries"][0]["text"] == "Tares"


def test_an_edit_may_build_on_text_that_was_tidied_when_stored(editor):
    first = changing(editor.entries[0], text=" Cafe\u0301  \u200b🧤 ")
    editor.send(first)
    assert editor.send(changing(first["after"], end=9)).status_code == 200
    assert editor.gist[0] == (0, 9, "Café 🧤")


def test_a_rerun_spares_what_was_edited_and_does_not_bring_back_what_was_deleted(editor):
    first, second, _ = editor.entries
    editor.send(changing(first, text="Weighs 2 g"))
    editor.send(deleting(second), keep_out=True)
    editor.draft([Entry(0, 30, "Works")])
    assert editor.gist == [(0, 10, "Weighs 2 g"), (20, 30, "Works")]
    editor.send(undoing(deleting(second)))
    assert editor.entries[1] == second


def test_what_was_undone_is_left_to_the_next_rerun(editor):
    changes = [changing(editor.entries[0], text="Tares"), adding(30, 35, "Rinses")]
    editor.send(*changes)
    editor.send(*map(undoing, changes))
    editor.draft([Entry(0, 40, "Works")])
    assert (editor.gist, len(rows(TimelineEntry))) == ([(0, 40, "Works")], 1)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"end": 0}, "must end after it starts"),
        ({"end": 99}, "after the recording does, at 0:40"),
        ({"start": -1}, "start: Input should be greater than or equal to 0"),
        ({"text": " \u200b"}, "text cannot be empty"),
        ({"text": "x" * 2001}, "at most 2,000 characters"),
        ({"subject": ""}, "subject cannot be empty"),
    ],
)
def test_bad_input_is_refused_with_its_cause(editor, fields, message):
    with transaction() as db:
        fetch(db, Recording, editor.recording.id).duration = 40
    before = editor.entries
    refused = editor.send(changing(before[0], **fields))
    assert (refused.status_code, editor.entries) == (422, before)
    assert message in refused.text


def test_a_faulty_import_can_be_mended_a_fault_at_a_time(editor):
    editor.draft([Entry(5, 5, "Weighs", extra={"mood": "calm"})], IMPORTED)
    assert len(editor.send(changing(editor.entries[0], text="Tares")).json()["findings"]) == 2
    assert len(editor.send(changing(editor.entries[0], extra={})).json()["findings"]) == 1
    assert editor.send(changing(editor.entries[0], end=9)).json()["findings"] == []


def test_an_entry_cannot_be_edited_through_another_recording(editor, owner, tmp_path):
    load(write_transcript(tmp_path / "other.json"), name="other")
    other = Editor(owner, rows(Recording, Recording.name == "other")[0])
    assert other.send(deleting(editor.entries[0])).status_code == 404
    assert len(editor.entries) == 3


def test_the_evidence_has_clip_states_and_speech(editor):
    with transaction() as db:
        clip_states.replace(db, editor.recording.id, [StateRow(0, 9, "A flask.", "Weighs")], "a test")
    evidence = editor.client.get(f"{editor.url}/evidence").json()
    assert evidence["seen"] == [{"start": 0, "end": 9, "text": "Weighs", "detail": "A flask."}]
    assert [line["start"] for line in evidence["speech"]] == [0, 10, 20, 30]
