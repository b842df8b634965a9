import random

import pytest

from benchside.db.tables import Span
from tests.support.world import rows


def quote_of(name):
    (span,) = rows(Span, Span.annotation_id == name)
    return None if span.is_loose else span.quote


@pytest.mark.parametrize(
    ("count", "texts", "quote"),
    [
        (1, ["Gloves on because this acid burns skin."], "because this acid burns"),
        (1, ["Gloves on 🧤 since the acid stings <b>skin</b>."], "since the acid stings"),
        (1, ["Gloves on 🧤 because the", "acid burns <b>skin</b>."], "because the acid burns"),
        (
            2,
            ["Gloves on 🧤 because the acid burns <b>skin</b>. That looks cloudy."],
            "because the acid burns",
        ),
        (1, ["Gloves on 🧤 <b>skin</b>."], None),
    ],
)
def test_a_span_stays_on_its_words_or_is_left_loose(studio, count, texts, quote):
    assert studio.send(corrections=[studio.rewriting(2, count, *texts)]).status_code == 200
    assert quote_of("gloves") == quote


@pytest.mark.slow
def test_every_quote_matches_the_transcript_through_random_corrections(studio):
    rng = random.Random(4)
    for _ in range(60):
        first, count = rng.randrange(len(studio.lines)), rng.choice([1, 1, 2])
        words = " ".join(line["text"] for line in studio.lines[first : first + count]).split()
        index = rng.randrange(len(words))
        words[index : index + rng.randrange(2)] = [rng.choice(["the", "👩‍🔬", "试管", "acid,"])]
        cut = rng.randrange(len(words))
        texts = filter(None, [" ".join(words[:cut]), " ".join(words[cut:])])
        assert studio.send(corrections=[studio.rewriting(first, count, *texts)]).status_code == 200
        extents = [span["extent"] for span in studio.reload().spans.values()]
        assert [studio.words_in(each["range"]) for each in extents] == [each["quote"] for each in extents]


def test_a_correction_of_words_that_have_changed_is_refused(studio):
    studio.send(corrections=[studio.rewriting(0, 1, "Mine.")])
    assert studio.send(corrections=[studio.rewriting(0, 1, "Theirs.")]).status_code == 409
    assert studio.reload().lines[0]["text"] == "Mine."


def test_giving_lines_a_name_that_is_in_use_merges_the_speakers(studio):
    ids = [line["id"] for line in studio.lines]
    studio.send(speakers=[{"speaker": "Ann", "line_ids": ids[:1]}, {"speaker": "Bo", "line_ids": ids[1:3]}])
    studio.send(speakers=[{"speaker": "Ann", "line_ids": ids[1:3]}])
    assert [line["speaker"] for line in studio.reload().lines] == ["Ann", "Ann", "Ann", "SPEAKER_00"]
