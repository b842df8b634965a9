import sqlite3
from contextlib import closing

import pytest

from benchside.annotation import transcript_replacement
from benchside.core.times import Period
from benchside.db import fetch, transaction
from benchside.db.tables import Activity, Exclusion, Recording, Span
from benchside.formats.lines import TranscriptLine, Word
from benchside.formats.withheld import Withheld
from benchside.recordings import exclusions
from tests.questions.bench import finish
from tests.support.private import exclude, include_all, load_dye, named, secrets_in
from tests.support.processes import benchside
from tests.support.world import assign, colleague, rows


def periods(recording):
    with transaction() as db:
        return exclusions.periods(db, recording.id)


def test_a_stretch_that_is_sent_twice_is_marked_once_and_neighbours_are_joined(world, owner):
    first, again = (exclude(owner, world.recording, "0:10", "12.5", note="A <b>name</b>") for _ in range(2))
    assert first.json() == again.json()
    for start, end in [(30, 31), (12.5, 14), (11, 12)]:
        exclude(owner, world.recording, start, end).raise_for_status()

    assert periods(world.recording) == [(10, 14), (30, 31)]
    logged = [each.subject for each in rows(Activity, Activity.action == "excluded the stretch")]
    assert sorted(logged) == ["0:10–0:13", "0:11–0:12", "0:12–0:14", "0:30–0:31"]
    assert "A &lt;b&gt;name&lt;/b&gt;" in owner.get(f"/recordings/{world.recording.id}/details").text


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        ("", "5", "The stretch has no start."),
        ("5", " ", "The stretch has no end."),
        ("soon", "5", "“soon” is not a time."),
        ("-3", "5", "“-3” is not a time."),
        ("1", "nan", "“nan” is not a time."),
        ("9", "9", "must end after it starts, at 0:09."),
        ("9", "1:00", "within the recording, which ends at 0:38."),
        ("38", "38.5", "within the recording, which ends at 0:38."),
    ],
)
def test_a_bad_range_is_refused_with_its_cause(world, owner, start, end, message):
    response = exclude(owner, world.recording, start, end)
    assert response.is_client_error
    assert message in response.text
    assert rows(Exclusion) == []


def test_an_annotator_marks_a_stretch_and_only_an_owner_takes_it_away(world, owner, browser_of):
    assign(world.recording, account := colleague("Ann", world.project, "annotator"))
    ann, url = browser_of(account), f"/recordings/{world.recording.id}"
    seen = owner.get(f"{url}/contents").json()["change_count"]
    marked = exclude(ann, world.recording, 10, 20).json()
    assert owner.get(f"{url}/transcription", params={"since": seen}).json()["excluded"] == marked["excluded"]

    assert ann.delete(f"{url}/exclusions/{marked['id']}").status_code == 403
    assert [owner.delete(f"{url}/exclusions/{marked['id']}").json()["excluded"] for _ in range(2)] == [[], []]
    assert len(rows(Activity, Activity.action == "stopped excluding the stretch")) == 1


def test_a_line_loses_its_words_inside_a_stretch_or_goes_whole_if_they_have_no_times():
    words = (Word(0, 3, 0, 1), Word(5, 8, 1, 2), Word(9, 14, 2, 3))
    timed = TranscriptLine(0, 3, "One, two three.", words=words, extra={"tokens": [1, 2, 3]})
    middle, start = Withheld([Period(1.2, 1.4)]), Withheld([Period(0, 1)])

    assert middle.line(timed) == TranscriptLine(0, 3, "One, three.", words=(words[0], Word(5, 10, 2, 3)))
    assert (start.line(timed).text, start.line(timed).start) == ("two three.", 1)
    assert middle.text(timed, 2, 11) == "e, th"
    assert middle.line(TranscriptLine(0, 3, timed.text)) is None
    assert Withheld([Period(3, 4)]).line(timed) is timed


def test_an_interview_loses_what_it_says_of_an_excluded_moment(world, owner, tmp_path):
    dye, chat = load_dye(tmp_path), named("chat")
    exclude(owner, dye)
    assert periods(chat) == [(10, 18)]
    exclude(owner, chat, 0, 2)

    assert owner.get(f"/recordings/{chat.id}/passages").json()["annotations"] == []
    assert [line["text"] for line in owner.get(f"/recordings/{chat.id}/transcript").json()] == [
        "That is all."
    ]


def test_transcribing_again_keeps_the_words_and_spans_of_a_stretch(world, owner, tmp_path):
    dye = load_dye(tmp_path)
    url = f"/recordings/{dye.id}/transcript"
    private_words = secrets_in(owner.get(url).content)
    exclude(owner, dye)
    heard = [(96, 100, "Before going"), (114, 115, "Thank you."), (130, 134, "back once more")]
    with transaction() as db:
        lines = [TranscriptLine(*each) for each in heard]
        transcript_replacement.replace_with_transcribed(db, fetch(db, Recording, dye.id), lines, "en", [])
    assert [line["text"] for line in owner.get(url).json()] == ["Before going", "back once more"]

    include_all(owner)
    assert secrets_in(owner.get(url).content) == private_words
    assert [(line["start"], line["text"]) for line in owner.get(url).json() if line["start"] != 112] == [
        (96, "Before going"),
        (100, "zqedge zqedge"),
        (105, "My aim is zqgoal."),
        (120, "It looks zqjudged."),
        (126, "zqtail zqtail"),
        (130, "back once more"),
    ]
    inside = rows(Span, Span.recording_id == dye.id, Span.start > 100, Span.end < 130)
    assert [each.is_loose for each in inside] == [False] * 3


def test_downloads_lose_the_stretch_until_it_is_taken_away(world, owner, tmp_path):
    dye = load_dye(tmp_path)

    def downloads():
        return {
            (kind, form): owner.get(f"/recordings/{dye.id}/{kind}", params={"format": form})
            for kind in ("transcript", "spans")
            for form in ("json", "srt", "vtt", "csv", "eaf")
        }

    before = downloads()
    exclude(owner, dye)
    after = downloads()
    assert all(secrets_in(each.content) for each in before.values())
    assert not secrets_in(*(each.content for each in after.values()))
    lines = after["transcript", "json"].json()
    assert [(line["start"], line["text"]) for line in lines[4:6]] == [
        (96, "Before leaving"),
        (130, "back again"),
    ]
    for span in after["spans", "json"].json()["annotations"]:
        assert [lines[n]["text"] for n in span["transcript_line_ids"]] == [span["transcript_text"]]

    include_all(owner)
    assert downloads()["spans", "csv"].content == before["spans", "csv"].content


@pytest.mark.slow
def test_exclusions_are_backed_up_and_go_with_their_recording(world, owner, tmp_path, monkeypatch):
    exclude(owner, world.recording, 10, 20, note="A call")
    benchside("backup", tmp_path / "backup.zip")
    owner.post(f"/projects/{world.project.id}/withdrawals", data={"name": "aspirin"}).raise_for_status()
    finish()
    assert rows(Exclusion) == []

    monkeypatch.setenv("BENCHSIDE_HOME", str(tmp_path / "restored"))
    monkeypatch.setenv("BENCHSIDE_DATABASE_URL", "")
    benchside("restore", tmp_path / "backup.zip")
    with closing(sqlite3.connect(tmp_path / "restored" / "benchside.sqlite")) as db:
        assert db.execute('select start, "end", note from exclusion').fetchall() == [(10, 20, "A call")]
