import json

import pytest

from benchside.db import transaction
from benchside.db.tables import Activity, Line, Recording, Span
from benchside.formats.transcript_formats import TranscriptFormat
from tests.support.talks import SAID, SAMPLES, labelled, said, sample, workbook
from tests.support.world import LINES, SPANS, load, rows, write_items


@pytest.fixture
def send(owner, world):
    def post(path, files, **fields):
        parts = [("files", (name, content)) for name, content in files.items()]
        return owner.post(f"/projects/{world.project.id}/import{path}", files=parts, data=fields)

    return post


def lines_of(name):
    [recording] = rows(Recording, Recording.name == name)
    return [line.text for line in rows(Line, Line.recording_id == recording.id)]


def test_a_preview_shows_what_was_understood_and_stores_nothing(send):
    page = send("/preview", {"day2.eaf": sample("elan.eaf").replace("assessment", "aside")}).text
    for shown in ("ELAN", "3 lines", "2 spans", "Zoë", "pH &lt;7", "“German”", "will gain ASIDE", "day2"):
        assert shown in page
    assert [len(rows(table)) for table in (Recording, Line, Activity)] == [1, len(LINES), 0]


def test_it_stores_into_a_new_recording_once(send):
    files = {
        "labels.csv": sample("spans.csv"),
        "day2.xlsx": workbook(A=[("start", "end", "who", "text"), *SAID]),
    }
    assert "Added a transcript of 3 lines, 3 spans." in send("", files).text
    assert "Nothing new" in send("", files).text
    assert lines_of("day2") == [text for *_, text in SAID]
    assert [each.action for each in rows(Activity)] == ["imported files"]


def test_it_warns_before_replacing_a_transcript(send):
    files = {"zoom.vtt": sample("zoom.vtt")}
    assert "replaces the present transcript" in send("/preview", files, recording="aspirin").text
    send("", files, recording="aspirin")
    assert "replaces" not in send("/preview", files, recording="aspirin").text
    assert len(lines_of("aspirin")) == 3


def test_a_file_of_spans_never_replaces_a_transcript(send):
    files = {"export.json": sample("label_studio.json")}
    assert "is not used" in send("/preview", files, recording="aspirin").text
    send("", files, recording="aspirin")
    send("", files, name="fresh")
    assert (lines_of("aspirin"), len(lines_of("fresh"))) == (LINES, 3)


def test_it_takes_a_recordings_other_files(send, tmp_path):
    passage = {"id": "p", "transcript_text": "It was warm", "core_highlights": [{"start": 0, "end": 2}]}
    documents = {
        "scenes.json": [{"activity": "Weighing", "start": 1, "end": 9}],
        "ground_truth_actions.json": [{"type": "scientist_action", "start": 0, "end": 9, "action": "Weighs"}],
        "interview_annotations.json": {"reference_video": "day2.mp4", "annotations": [passage]},
        "item_metadata.json": {"video_duration_seconds": 90},
        "inferred_states.json": [
            {
                "timestamp": "activity_1_0s_9s",
                "inferred_local_state": {"clip_summary": "A", "current_action": "B"},
            }
        ],
    }
    files = {name: json.dumps(document) for name, document in documents.items()} | {
        "day2.srt": sample("whisperx.srt"),
        "who.rttm": "SPEAKER day2 1 0 80 <NA> <NA> Ana <NA> <NA>",
        "vqa.json": write_items(tmp_path / "vqa.json").read_bytes(),
    }
    preview, stored = send("/preview", files).text, send("", files).text
    assert all(each in preview for each in ("1 turn", "Weighing", "Why chill?", "1 highlight", "1 clip"))
    assert all(each in stored for each in ("1 speaker", "1 scene", "1 action", "3 items", "day2_interview"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.srt": sample("whisperx.srt"), "b.csv": "start,end,label\n1,x,PLAN"}, "b.csv, line 2"),
        ({"a.srt": sample("whisperx.srt"), "b.vtt": sample("zoom.vtt")}, "cannot belong to one recording"),
        ({"a.mp4": bytes(range(256))}, "Upload a recording"),
        ({"a.json": '{"results": []}'}, "Leaderboard"),
        ({"label_annotations.json": '{"annotations": []}'}, "Choose one, or type a name"),
        ({"a.csv": "start,end,tag\n" + "".join(f"1,2,L{n}\n" for n in range(201))}, "over the limit of 200"),
    ],
)
def test_one_fault_stops_all_the_files(send, files, message):
    preview, refusal = send("/preview", files).text, send("", files)
    assert message in preview
    assert "<button" not in preview
    assert (refusal.status_code, message in refusal.text, len(rows(Recording))) == (422, True, 1)


@pytest.mark.parametrize("target", TranscriptFormat)
def test_downloads_import_again_as_nothing_new(owner, world, send, target):
    transcript, spans = (
        owner.get(f"/recordings/{world.recording.id}/{part}?format={target}")
        for part in ("transcript", "spans")
    )
    assert f"aspirin_spans.{target}" in spans.headers["content-disposition"]
    assert [text for *_, text in said(transcript.content)] == LINES
    assert [text for *_, text in labelled(spans.content)] == [text for *_, text in SPANS]
    files = {f"aspirin_transcript.{target}": transcript.content, f"aspirin_spans.{target}": spans.content}
    assert "already has 4 of these spans" in send("/preview", files).text
    assert "Nothing new" in send("", files).text


def test_it_warns_of_times_past_the_media(send, world):
    with transaction() as db:
        db.get(Recording, world.recording.id).media_ready = True
    page = send("/preview", {"spans.csv": sample("spans.csv")}, recording="aspirin").text
    assert "The times run to 18:04, but “aspirin” lasts 0:38" in page


def test_the_command_takes_the_same_files_whatever_they_are_called(home, tmp_path):
    (book := tmp_path / "day2.bin").write_bytes(workbook(A=[("start", "end", "who", "text"), *SAID]))
    assert load(SAMPLES / "elan.eaf", book) == [["a transcript of 3 lines", "2 spans"]]
    assert not any(span.is_loose for span in rows(Span))
    assert len(lines_of("day2")) == 3
