import json
import math

import pytest

from benchside.core.errors import InputError
from benchside.formats.transcript import TranscriptLine, read_transcript

LINE = {"id": 0, "start": 1, "end": 5, "text": "Add 5 20 mL."}


def read(document):
    text = document if isinstance(document, str) else json.dumps(document)
    return read_transcript(text.encode(), "talk")


def timed_words(words, text=LINE["text"]):
    [line] = read({"segments": [LINE | {"text": text, "words": words}]})
    return [(line.text[word.offset : word.stop], word.start, word.end) for word in line.words]


def test_it_reads_json_lines_in_order_of_their_start():
    rows = [
        {"id": 7, "start": "1:04", "end": "70.5", "text": " Now  stir ", "speaker": None, "mood": "calm"},
        {"start": 1, "end": 2, "text": "cafe\u0301", "speaker": "SPEAKER_00", "speaker_label": "Zoë"},
    ]
    assert read(rows) == [
        TranscriptLine(1, 2, "café", "SPEAKER_00", "Zoë", source_id="1"),
        TranscriptLine(64, 70.5, "Now stir", source_id="7", extra={"mood": "calm"}),
    ]


def test_it_ends_a_stamped_line_where_the_next_begins():
    text = "Day 2\n\n[0:01:04.000] Now stir\nit well\n[0:00:01.500] Add [inaudible]\n[0:00:01.500] Yes"
    assert read(text) == [
        TranscriptLine(1.5, 64, "Add [inaudible]", source_id="1"),
        TranscriptLine(1.5, 64, "Yes", source_id="2"),
        TranscriptLine(64, 65.6, "Now stir it well", source_id="0"),
    ]


def test_it_places_whispers_words_in_the_normalised_text():
    words = [{"word": " 👩\u200d🔬", "start": 1, "end": 2}, {"word": " cafe\u0301", "start": 2, "end": 3}]
    assert timed_words(words, " 👩\u200d🔬  cafe\u0301!") == [("👩\u200d🔬", 1, 2), ("café", 2, 3)]


def test_it_spreads_the_words_that_whisperx_leaves_untimed():
    words = [{"word": "Add", "start": 1, "end": 2}, {"word": "5"}, {"word": "20"}]
    words.append({"word": "mL.", "start": 4, "end": 4.5})
    assert timed_words(words) == [("Add", 1, 2), ("5", 2, 3), ("20", 3, 4), ("mL.", 4, 4.5)]


def test_it_takes_whisperxs_nan_for_a_missing_time():
    words = [{"word": "Add", "start": 1, "end": 2, "score": math.nan}, {"word": "5", "start": math.nan}]
    assert timed_words(words, "Add 5") == [("Add", 1, 2), ("5", 2, 5)]


@pytest.mark.parametrize("text", ["Pour it", "Add more", "Please Add"])
def test_it_drops_word_times_that_no_longer_fit_the_text(text):
    assert timed_words([{"word": "Add", "start": 1, "end": 2}], text) == []


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([LINE, {"start": 1, "end": 2}], "talk, row 2: “text” is missing"),
        ([LINE | {"start": "soon"}], 'talk, row 1: “start” should be a time.*not "soon"'),
        ([LINE | {"start": 9}], "talk, row 1: “end” .* is before “start”"),
        ([LINE, LINE], "talk, row 2: row 1 has the same id"),
        ([LINE, "words"], "talk, row 2: this should be an object"),
        ([LINE | {"words": [{"start": 1}]}], "talk, row 1, words, row 1: “word” is missing"),
        ("[0:00:01.000] Fine\n[0:61:00.000] Not", "talk, line 2: .* does not begin with a time"),
        ("0:00:01.000] Not\n[0:00:02.000] Fine", "talk, line 1: .* does not begin with a time"),
        ("[0:00:01.000] Fine\n[0:00:0", "talk, line 2: .* does not begin with a time"),
        ("Just some notes.", "talk, line 1: a transcript is JSON, or"),
    ],
)
def test_it_says_where_a_transcript_is_wrong(document, message):
    with pytest.raises(InputError, match=message):
        read(document)
