import json

import pytest

from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import GoalDocument, Line, Recording, Span
from tests.support.world import (
    exported,
    load,
    rows,
    save,
    write_folder,
    write_items,
    write_labels,
    write_transcript,
)

pytestmark = pytest.mark.usefixtures("home")


def anchored_text(span):
    (line,) = rows(Line, Line.id == span.start_line_id)
    return line.text[span.start_offset : span.end_offset]


def test_a_folder_becomes_a_recording_and_repeating_it_changes_nothing(tmp_path):
    folder = write_folder(tmp_path / "session01", items=True)
    (folder / "goal").mkdir()
    (folder / "goal" / "plan.txt").write_bytes("Heat to 80 °C.".encode("cp1252"))
    assert load(folder) == [["a transcript of 4 lines", "1 goal document", "4 spans", "3 items"]]
    assert load(folder) == [[]]
    assert [each.text for each in rows(GoalDocument)] == ["Heat to 80 °C."]
    assert [anchored_text(span) for span in rows(Span)] == [span.quote for span in rows(Span)]


def test_a_folder_of_folders_gives_a_recording_each_though_their_ids_are_alike(tmp_path):
    for name in ("one", "two"):
        write_folder(tmp_path / "all" / name)
    load(tmp_path / "all")
    assert sorted(each.name for each in rows(Recording)) == ["one", "two"]
    assert len(rows(Span)) == 8


def test_loose_files_are_told_by_their_content_and_make_one_recording(tmp_path):
    load(write_labels(tmp_path / "a.txt"), write_transcript(tmp_path / "bench_transcript.json"))
    assert [each.name for each in rows(Recording)] == ["bench"]


def test_spans_that_come_before_their_transcript_find_their_words_later(tmp_path):
    assert load(write_labels(tmp_path / "labels.json"), name="bench") == [
        ["4 spans (4 not found in the transcript)"]
    ]
    load(write_transcript(tmp_path / "transcript.json"), name="bench")
    assert anchored_text(rows(Span, Span.annotation_id == "gloves")[0]) == "because the acid burns"


def test_a_repeated_phrase_is_placed_where_its_time_says(tmp_path):
    transcript = write_transcript(tmp_path / "t.json", ["Stir it.", "Stir it.", "Stir it."])
    load(transcript, write_labels(tmp_path / "l.json", [("a", "ACTION", 1, "stir it")]))
    assert rows(Span)[0].start_line_id == rows(Line, Line.position == 1)[0].id


def test_an_unknown_label_joins_the_scheme(tmp_path):
    labels = write_labels(tmp_path / "l.json", [("a", "Aside", 0, "Today")])
    assert load(write_transcript(tmp_path / "t.json"), labels)[0][-1] == "1 new label (ASIDE)"


def test_one_broken_file_leaves_nothing_of_the_folder(tmp_path):
    folder = write_folder(tmp_path / "bench")
    (folder / "vqa.json").write_text('[{"question": "Why?", ')
    with pytest.raises(InputError, match=r"vqa\.json"):
        load(folder)
    assert rows(Recording) == []


@pytest.mark.parametrize(
    ("path", "cause"), [("missing.mp4", "No such file"), ("home", "not a recording folder")]
)
def test_it_names_a_path_that_holds_no_recording(tmp_path, path, cause):
    with pytest.raises(InputError, match=f"{path}: {cause}"):
        load(tmp_path / path)


def test_a_published_set_comes_out_as_it_went_in(shared):
    folder = shared / "cognitive-vqa" / "session03"
    load(folder)
    with transaction() as db:
        files = exported(db, rows(Recording)[0])
    for name, data in files.items():
        assert json.loads(data) == json.loads((folder / name).read_bytes())
    assert len(files) == 2


def test_metadata_that_follows_its_items_gives_them_their_times(tmp_path):
    queries = {"chill": {"reference_start": 11, "reference_end": 18}}
    metadata = {"video": "a.mp4", "video_duration_seconds": 40, "queries": queries, "interview_queries": {}}
    path = save(tmp_path / "later.json", metadata)
    with pytest.raises(InputError, match="has no items for this metadata"):
        load(path, name="bench")
    load(write_items(tmp_path / "items.json"), name="bench")
    assert load(path, name="bench") == [["times for 2 items"]]
