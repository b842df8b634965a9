import pytest

from benchside.annotation.spans.anchors import TranscriptText
from benchside.annotation.transcripts.service import lines_of, words_of
from benchside.annotation.transcripts.speakers import assign
from benchside.db import fetch, transaction
from benchside.db.tables import Line, Recording, Span
from benchside.formats.rttm import Turn
from tests.support.world import load, rows, save, write_labels

pytestmark = pytest.mark.usefixtures("home")

# A word a second, and a line every ten seconds.
LINES = ["Pour it in.", "Is it 🧪 pink? Not quite yet. Add some more.", "Swirl the flask."]
TURNS = [Turn(0, 14, "Ana"), Turn(14, 17, "Ben"), Turn(17, 23, "Ana")]


def store(folder, spans=(), *, timed=True, speakers=({}, {}, {})):
    def line(number, text):
        starts = list(enumerate(text.split(), 10 * number))
        words = [{"word": word, "start": start, "end": start + 0.9} for start, word in starts]
        times = {"start": words[0]["start"], "end": words[-1]["end"], "words": words if timed else []}
        return {"id": number, "text": text, **times, **speakers[number]}

    files = [save(folder / "transcript.json", [line(*numbered) for numbered in enumerate(LINES)])]
    if spans:
        files.append(write_labels(folder / "label_annotations.json", spans))
    load(*files, name="bench")


def assigned(turns):
    with transaction() as db:
        recording = fetch(db, Recording, rows(Recording)[0].id)
        count = assign(db, recording, turns)
    with transaction() as db:
        return count, lines_of(db, recording.id)


def speakers_and_texts(turns):
    return [(line.speaker, line.text) for line in assigned(turns)[1]]


def test_it_splits_a_line_where_another_person_takes_over(tmp_path):
    store(tmp_path)
    count, lines = assigned(TURNS)
    assert count == 2
    assert [(line.position, line.speaker, line.text, line.start, line.end) for line in lines] == [
        (0, "Ana", "Pour it in.", 0, 2.9),
        (1, "Ana", "Is it 🧪 pink?", 10, 13.9),
        (2, "Ben", "Not quite yet.", 14, 16.9),
        (3, "Ana", "Add some more.", 17, 19.9),
        (4, "Ana", "Swirl the flask.", 20, 22.9),
    ]
    for line in lines:
        assert [line.text[word.offset : word.stop] for word in words_of(line)] == line.text.split()


def test_it_changes_nothing_the_second_time(tmp_path):
    store(tmp_path)
    first = [line.model_dump() for line in assigned(TURNS)[1]]
    assert [line.model_dump() for line in assigned(TURNS)[1]] == first


def test_it_does_not_split_for_one_stray_word_or_an_overlapping_murmur(tmp_path):
    store(tmp_path)
    turns = [Turn(0, 13, "Ana"), Turn(13, 14, "Ben"), Turn(14, 23, "Ana"), Turn(16, 18, "Ben")]
    assert speakers_and_texts(turns) == [("Ana", text) for text in LINES]


def test_it_does_not_split_on_guessed_word_times(tmp_path):
    store(tmp_path, timed=False)
    assert speakers_and_texts(TURNS) == [("Ana", text) for text in LINES]


@pytest.mark.parametrize(("quote", "lines_after"), [("yet. Add some", 3), (f"in. {LINES[1]} Swirl", 5)])
def test_spans_stay_on_their_words(tmp_path, quote, lines_after):
    store(tmp_path, [("one", "PLAN", 1, quote)])
    _, lines = assigned(TURNS)
    [span], transcript = rows(Span), TranscriptText(lines)
    [first], [last] = rows(Line, Line.id == span.start_line_id), rows(Line, Line.id == span.end_line_id)
    begin, stop = transcript.offset(first.id, span.start_offset), transcript.offset(last.id, span.end_offset)
    assert transcript.text[begin:stop] == quote
    assert len(lines) == lines_after


def test_a_line_outside_every_turn_takes_a_near_speaker_but_not_a_far_one(tmp_path):
    store(tmp_path)
    assert [speaker for speaker, _ in speakers_and_texts([Turn(3.5, 5, "Ana")])] == ["Ana", None, None]


@pytest.mark.parametrize(
    ("ana", "ben", "labels"), [("A", "B", {"A": "Teacher", "B": None}), ("B", "A", {"A": None, "B": None})]
)
def test_a_label_is_kept_only_for_the_same_person(tmp_path, ana, ben, labels):
    store(tmp_path, speakers=[{"speaker": "A", "speaker_label": "Teacher"}] * 3)
    _, lines = assigned([turn._replace(speaker={"Ana": ana, "Ben": ben}[turn.speaker]) for turn in TURNS])
    assert {(line.speaker, line.speaker_label) for line in lines} == set(labels.items())
