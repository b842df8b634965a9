import json

import pytest

from benchside.core.errors import InputError
from benchside.db.tables import Item, Recording, Revision, Span
from benchside.formats.interview import read_interview
from tests.support.processes import benchside
from tests.support.studio import Studio
from tests.support.world import load, rows, save, write_labels, write_transcript

SAID = [
    "Why the ice?",
    "I chill it 🧊 because I chill everything.",
    "Crystals grow slowly.",
    "Gloves? Habit.",
]
TEXT = " I chill it 🧊  because I chill everything.\nCrystals grow slowly."
FILE = {
    "reference_video": "aspirin.MOV",
    "annotations": [
        {
            "id": "habit",
            "transcript_text": "gloves? habit.",
            "transcript_line_ids": [3],
            "reference_start": None,
            "reference_end": None,
            "core_highlights": [],
        },
        {
            "id": "ice",
            "transcript_text": TEXT,
            "transcript_line_ids": [1, 2, "5f0c2a1e-stray"],
            "reference_start": 11,
            "reference_end": 18.25,
            "core_highlights": [{"start": 43, "end": 56, "colour": "red"}, {"start": 22, "end": 31}],
            "mood": "sure",
        },
    ],
    "saved_by": "someone",
}


@pytest.fixture
def folder(world, tmp_path):
    folder = tmp_path / "aspirin"
    save(folder / "annotations" / "interview_annotations.json", FILE)
    write_transcript(folder / "transcripts" / "chat_transcript.json", SAID)
    return folder


def interview():
    (recording,) = rows(Recording, Recording.interview_of_id != None)  # noqa: E711
    return recording


def span(name):
    return rows(Span, Span.annotation_id == name)[0]


def exported(client):
    return client.get(f"/recordings/{interview().id}/passages").json()


def test_a_folders_interview_becomes_a_recording_with_passages_on_their_words(folder, world, owner):
    assert load(folder) == [[], ["a transcript of 4 lines", "a link to aspirin", "2 passages"]]
    assert (interview().name, interview().interview_of_id) == ("chat", world.recording.id)
    passage, first, second = span("ice"), span("ice:0"), span("ice:1")
    assert (passage.start, passage.end, passage.reference_start) == (10, 28, 11)
    assert (first.quote, first.start_offset, first.passage_id) == (
        "I chill",
        SAID[1].rindex("I chill"),
        passage.id,
    )
    assert (second.quote, second.labels, second.start) == ("Crystals grow", ["HIGHLIGHT"], 20)
    assert exported(owner) == FILE
    assert load(folder) == [[], []]


def test_a_highlights_note_goes_out_and_comes_back(folder, owner):
    load(folder)
    Studio(owner, interview()).send(spans=[{"id": span("ice:0").id, "version": "", "note": "Sure?"}])
    save(folder / "annotations" / "interview_annotations.json", exported(owner))
    (folder / "transcripts" / "chat_transcript.json").rename(folder / "transcripts" / "talk_transcript.json")
    load(folder, name="copy")
    assert [each.annotation_id for each in rows(Span, Span.note == "Sure?")] == ["ice:0", "ice:0"]


@pytest.mark.slow
def test_the_whole_folder_goes_out_and_comes_into_another_project(folder, tmp_path):
    load(folder)
    out = tmp_path / "out" / "aspirin"
    benchside("export", "aspirin", "--full", "--out", out)
    assert json.loads((out / "annotations" / "interview_annotations.json").read_bytes()) == FILE
    assert (
        "chat: added a transcript of 4 lines, a link to aspirin, 2 passages."
        in benchside("import", out, "--project", "other").stdout
    )


def test_an_interviews_own_folder_imports_as_that_interview(folder, tmp_path):
    load(folder)
    benchside("export", "chat", "--full", "--out", out := tmp_path / "out" / "chat")
    assert not (out / "annotations" / "label_annotations.json").exists()
    assert load(out) == [[]]
    assert load(out, name="again") == [["a transcript of 4 lines", "a link to aspirin", "2 passages"]]


def test_a_file_without_its_transcript_round_trips_and_is_placed_when_that_comes(folder, owner):
    assert (
        load(folder / "annotations" / "interview_annotations.json")[1][-1]
        == "2 passages (2 not found in the transcript)"
    )
    assert exported(owner) == FILE
    load(folder / "transcripts" / "chat_transcript.json", name="aspirin_interview")
    assert not any(each.is_loose for each in rows(Span))
    assert span("ice:0").start_offset == SAID[1].rindex("I chill")


def test_edits_go_out_with_fresh_offsets_and_highlights_keep_their_numbers(folder, owner, tmp_path):
    load(folder)
    studio = Studio(owner, interview())
    new = studio.new_span((1, 11), (1, 12), labels=["HIGHLIGHT"]) | {"passage_id": span("ice").id}
    changes = [new, {"id": span("ice:0").id, "version": "", "deleted": True}]
    assert studio.send(spans=changes).status_code == 200
    assert (
        studio.send(corrections=[studio.rewriting(2, 1, "Big.", "Crystals grow slowly.")]).status_code == 200
    )
    assert load(folder) == [[], []]

    row = exported(owner)["annotations"][1]
    marked = [row["transcript_text"][each["start"] : each["end"]] for each in row["core_highlights"]]
    assert (marked, row["transcript_line_ids"], row["mood"]) == (["🧊", "Crystals grow"], [1, 2, 3], "sure")
    (_, passage) = read_interview(json.dumps(exported(owner)).encode(), "f").passages
    assert [each.number for each in passage.highlights] == [2, 1]


def test_an_item_is_tied_to_its_highlight(folder):
    item = {"question": "Why?", "correct_answer": "A", "incorrect_answer1": "B", "incorrect_answer2": "C"}
    save(
        folder / "vqa.json",
        [item | {"annotation_id": "ice:1", "category": "INTERVIEW_INTENT", "stage": "interview"}],
    )
    load(folder)
    (tied,) = rows(Item, Item.span_id == span("ice:1").id)
    assert rows(Revision, Revision.item_id == tied.id)[0].quote == "Crystals grow"


def test_labels_and_passages_do_not_mix(folder, tmp_path):
    load(folder)
    with pytest.raises(InputError, match="“chat” is an interview"):
        load(write_labels(tmp_path / "l.json"), name="chat")
    load(write_labels(tmp_path / "l.json"), name="other")
    with pytest.raises(InputError, match="other has labelled spans"):
        load(save(tmp_path / "i.json", FILE), name="other")
    with pytest.raises(InputError, match="PASSAGE is reserved"):
        load(write_labels(tmp_path / "l.json", [("a", "passage", 0, "Today")]), name="third")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"core_highlights": [{"start": 0, "end": 99}]},
            "core_highlights, row 1: “end” is 99, but .* only 14",
        ),
        ({"core_highlights": [{"start": 5, "end": 2}]}, "no words from character 5 to 2"),
        ({"core_highlights": [{"start": -1, "end": 2}]}, "“start” should be a whole number"),
        ({"reference_start": 9, "reference_end": 3}, "“reference_end” .* is before"),
        ({"transcript_text": " "}, "“transcript_text” is empty"),
        ({"id": "ice"}, "row 1 has the same id"),
    ],
)
def test_a_faulty_file_is_refused_by_its_row(change, message):
    first, second = FILE["annotations"]
    with pytest.raises(InputError, match=message):
        read_interview(json.dumps(FILE | {"annotations": [first | change, second]}).encode(), "f")
