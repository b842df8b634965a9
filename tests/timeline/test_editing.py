import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Recording, TimelineEntry, new_id
from benchside.formats.clip_states import StateRow
from benchside.formats.timeline import Entry
from benchside.timeline import clip_states, entries
from benchside.timeline.replacement import IMPORTED
from tests.support.world import load, rows, write_transcript

DRAFT = [Entry(0, 10, "Weighs"), Entry(10, 20, "Pours", conflicts=("Red or blue?",)), Entry(20, 30, "Stirs")]


class Editor:
    """Edits over HTTP, as the page does."""

    def __init__(self, client, recording):
        self.client, self.recording, self.url = client, recording, f"/recordings/{recording.id}/timeline"

    @property
    def entries(self):
        return self.client.get(f"{self.url}/entries").json()["entries"]

    @property
    def gist(self):
        return [(entry["start"], entry["end"], entry["text"]) for entry in self.entries]

    def draft(self, timeline, made_by="a model"):
        with transaction() as db:
            entries.replace(db, self.recording.id, timeline, made_by)

    def send(self, *changes, edit_id=None, **options):
        return self.client.put(f"{self.url}/edits/{edit_id or new_id()}", json={"changes": changes} | options)


def changing(entry, **fields):
    return {"id": entry["id"], "before": entry, "after": entry | {"edited": True} | fields}


def deleting(entry):
    return {"id": entry["id"], "before": entry, "after": None}


def adding(start, end, text):
    return {"id": new_id(), "before": None, "after": {"start": start, "end": end, "text": text}}


def undoing(change):
    return change | {"before": change["after"], "after": change["before"]}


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


def test_a_stale_edit_is_refused_whole(editor):
    first, second, third = editor.entries
    editor.send(changing(second, text="Decants"), deleting(third))
    refused = editor.send(changing(first, end=12), changing(second, start=12))
    assert (refused.status_code, "changed in another tab" in refused.text) == (409, True)
    assert "deleted in another tab" in editor.send(changing(third, text="Swirls")).text
    assert editor.gist == [(0, 10, "Weighs"), (10, 20, "Decants")]


def test_an_edit_of_an_entry_that_a_rerun_replaced_says_so(editor):
    first = editor.entries[0]
    editor.draft([Entry(0, 30, "Works")])
    assert "replaced by a new timeline" in editor.send(changing(first, text="Tares")).text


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
