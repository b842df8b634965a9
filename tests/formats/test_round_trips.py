import csv
import io
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine, Word
from benchside.formats.transcript_formats import TranscriptFormat, write_lines, write_spans
from tests.support.talks import SAMPLES, labelled, read, said, words_of

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)

LIKE_MARKUP = [
    *("<b>", "</v>", "<v Ben>", "&amp;", "{\\an8}", "<00:00:01.000>", "00:00:01,000 --> 00:00:02,000"),
    *("</ i>", "<br>", "[br]", "&#39;", "{i}", "[speaker 0]", "1.000 --> 2.000", "0:00:01.000,0:00:02.000"),
    *("Note:", "[Ana]:", "NOTE", "WEBVTT", "#PLAN", "PLAN", "12", "[0:00:01.000]", "start,end,text"),
    *("=1+1", "'=1", "-", "@", '"', ";", ",", "🧤", "שלום", "<NA>", "```"),
]
words = st.sampled_from(LIKE_MARKUP) | st.text(st.characters(categories=("L", "N", "P", "S")), max_size=6)
texts = st.lists(words, max_size=4).map(" ".join).map(normalise)
times = st.lists(st.integers(0, 400_000_000), min_size=2, max_size=2).map(
    lambda pair: [each / 1000 for each in sorted(pair)]
)
speakers = st.sampled_from([None, "Zoë", "SPEAKER_00", "Dr. A & <B>", "=Ann", "PLAN"])
labels = st.lists(st.sampled_from(["PLAN", "GOAL", "SIDE_NOTE", "=A&B"]), min_size=1, unique=True)
lines = st.builds(lambda at, text, who: TranscriptLine(*at, text, who), times, texts.filter(bool), speakers)
spans = st.builds(lambda at, names, text: LabelledSpan("", *at, tuple(names), text, ()), times, labels, texts)


@pytest.mark.parametrize("target", TranscriptFormat)
@seeded
@given(st.lists(lines, min_size=1, max_size=5))
@example([TranscriptLine(0, 500, "Stir")])
@example([TranscriptLine(0, 1, "[0:00:01.000]")])
@example([TranscriptLine(0, 0, "Stir"), TranscriptLine(0, 0.01, "Stir")])
@example([TranscriptLine(0, 1, "</v>"), TranscriptLine(1, 2, "WEBVTT")])
def test_lines_come_back(target, written):
    expected = [(line.start, line.end, line.speaker, line.text) for line in written]
    assert Counter(said(write_lines(written, target))) == Counter(expected)


@pytest.mark.parametrize("target", TranscriptFormat)
@seeded
@given(st.lists(spans, min_size=1, max_size=5, unique_by=lambda span: (span.start, span.end, span.text)))
def test_spans_come_back(target, written):
    data = write_spans([replace(span, id=str(n)) for n, span in enumerate(written)], target)
    found = sorted((start, end, sorted(names), text) for start, end, names, text in labelled(data))
    assert found == sorted((span.start, span.end, sorted(span.labels), span.text) for span in written)


@pytest.mark.parametrize("target", TranscriptFormat)
@seeded
@given(st.lists(st.tuples(spans, texts), min_size=1, max_size=4, unique_by=lambda pair: pair[0].start))
def test_notes_come_back_and_leave_the_words_alone(target, pairs):
    written = [replace(span, id=str(n), note=note) for n, (span, note) in enumerate(pairs)]
    is_subtitles = target in (TranscriptFormat.SRT, TranscriptFormat.VTT)
    found = sorted((span.start, span.text, span.note) for span in read(write_spans(written, target)).spans)
    assert found == sorted((span.start, span.text, "" if is_subtitles else span.note) for span in written)


@pytest.mark.parametrize("target", [TranscriptFormat.JSON, TranscriptFormat.VTT, TranscriptFormat.EAF])
@seeded
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 900)), min_size=2, max_size=6), speakers)
def test_word_times_come_back(target, paces, speaker):
    timed, clock = [], 1000
    for place, (pause, length) in enumerate(paces):
        timed.append(Word(4 * place, 4 * place + 3, (clock + pause) / 1000, (clock + pause + length) / 1000))
        clock += pause + length
    line = TranscriptLine(1, clock / 1000, " ".join(["a<é"] * len(paces)), speaker, words=tuple(timed))
    assert words_of(read(write_lines([line], target)).lines[0]) == words_of(line)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-- forward", "@here"])
def test_no_exported_cell_begins_like_a_formula(text):
    data = write_lines([TranscriptLine(1, 2, text, text)], TranscriptFormat.CSV)
    [row] = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert row["text"] == row["speaker"] == f"'{text}"


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
@seeded
@given(st.floats(0, 1), st.integers(0, 30), words)
def test_a_damaged_file_is_read_or_refused_by_name(path, where, lost, put):
    data = path.read_bytes()
    cut = int(where * len(data))
    try:
        outcome = read(data[:cut] + put.encode() + data[cut + lost :])
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith(("f,", "f ", "f:"))
    else:
        assert all(each.start <= each.end for each in [*outcome.lines, *(outcome.spans or [])])
