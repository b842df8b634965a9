import random

import pytest

from benchside.db.tables import Recording, Span
from tests.support.studio import Studio
from tests.support.world import LINES, load, rows, write_transcript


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


def test_a_long_span_takes_up_corrections_far_from_its_ends(owner, world, tmp_path):
    said = [f"Line {number}." for number in range(200)]
    load(write_transcript(tmp_path / "long_transcript.json", said), name="long")
    (recording,) = rows(Recording, Recording.name == "long")
    studio = Studio(owner, recording)
    studio.send(spans=[studio.new_span((50, 0), (150, 9))])
    studio.send(corrections=[studio.rewriting(100, 1, "Split", "here.")])
    (span,) = rows(Span, Span.recording_id == recording.id)
    assert span.quote == " ".join([*said[50:100], "Split here.", *said[101:151]])
    assert span.prefix.endswith("Line 47. Line 48. Line 49. ")


def test_a_correction_of_words_that_have_changed_is_refused(studio):
    studio.send(corrections=[studio.rewriting(0, 1, "Mine.")])
    assert studio.send(corrections=[studio.rewriting(0, 1, "Theirs.")]).status_code == 409
    assert studio.reload().lines[0]["text"] == "Mine."


@pytest.mark.parametrize("change", [{"speaker": "Bo"}, {"start": 0.5}, {"end": 7}])
def test_a_correction_cannot_undo_a_speaker_or_times_that_its_author_never_saw(studio, change):
    correction = studio.rewriting(0, 1, "Mine.")
    correction["before"] = [correction["before"][0] | change]
    assert studio.send(corrections=[correction]).status_code == 409


def test_a_correction_that_gives_only_the_old_text_is_taken(studio):
    correction = studio.rewriting(0, 1, "Mine.")
    correction["before"] = [{"id": studio.lines[0]["id"], "text": LINES[0]}]
    assert studio.send(corrections=[correction]).status_code == 200


def test_the_second_of_two_lines_added_at_one_place_is_refused(studio):
    def add(text):
        return studio.send(corrections=[studio.rewriting(0, 1, LINES[0], text) | {"next": studio.lines[1]}])

    assert [add(text).status_code for text in ["Mine.", "Theirs."]] == [200, 409]


def test_the_spans_of_a_deleted_line_do_not_move_to_the_same_words_before_it(studio):
    studio.send(corrections=[studio.rewriting(2, 1, LINES[3])])
    studio.reload().send(corrections=[studio.rewriting(2, 2, LINES[3])])
    assert quote_of("cloudy") is None


def test_only_a_whole_transcript_is_replaced_by_nothing_and_it_can_be_brought_back(studio):
    lines = studio.lines
    assert studio.send(corrections=[{"before": lines[:1], "after": []}]).status_code == 409
    studio.send(corrections=[{"before": lines, "after": []}])
    assert (studio.reload().lines, quote_of("gloves")) == ([], None)
    studio.send(corrections=[{"before": [], "after": lines}])
    assert (studio.reload().lines, quote_of("gloves")) == (lines, "because the acid burns")


def test_a_page_is_told_only_of_the_spans_edited_since_it_last_asked(studio):
    first, second = (studio.new_span((line, 0), (line, 4)) for line in (1, 3))
    since = studio.send(spans=[first]).json()["change_count"]
    studio.send(spans=[second])
    changes = studio.client.get(f"{studio.url}/transcription", params={"since": since}).json()
    assert ([span["id"] for span in changes["spans"]], changes["span_count"]) == ([second["id"]], 6)


def test_giving_lines_a_name_that_is_in_use_merges_the_speakers(studio):
    ids = [line["id"] for line in studio.lines]
    studio.send(speakers=[{"speaker": "Ann", "line_ids": ids[:1]}, {"speaker": "Bo", "line_ids": ids[1:3]}])
    studio.send(speakers=[{"speaker": "Ann", "line_ids": ids[1:3]}])
    assert [line["speaker"] for line in studio.reload().lines] == ["Ann", "Ann", "Ann", "SPEAKER_00"]
