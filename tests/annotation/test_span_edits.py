from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.db import transaction
from benchside.db.tables import Recording, Span, new_id
from tests.support.world import load, rows, write_folder


def stored(change):
    return next(iter(rows(Span, Span.id == change["id"])), None)


def test_a_span_across_lines_keeps_its_words_and_surroundings(studio):
    change = studio.new_span((1, 46), (2, 11), "later. Gloves on 🧤")
    assert studio.send(spans=[change]).status_code == 200
    assert stored(change).prefix.endswith("crystals form ")
    assert stored(change).suffix.startswith(" because")


def test_an_edit_that_is_sent_again_does_not_undo_a_later_one(studio):
    change, first = studio.new_span((0, 0), (0, 5)), new_id()
    studio.send(first, spans=[change])
    studio.send(spans=[{"id": change["id"], "version": first, "labels": ["GOAL"]}])
    assert studio.send(first, spans=[change]).json()["repeated"]
    assert stored(change).labels == ["GOAL"]


def test_of_simultaneous_edits_to_one_version_only_one_wins(studio):
    span = next(iter(studio.spans.values()))
    change = {"id": span["id"], "version": span["version"], "note": "mine"}
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda _: studio.send(spans=[change]).status_code, range(6))
    assert sorted(statuses) == [200, 409, 409, 409, 409, 409]


@pytest.mark.parametrize(
    ("start", "end", "quote"),
    [
        ((0, 0), (0, 5), "Other"),
        ((1, 0), (0, 5), "Today"),
        ((0, 0), (0, 999), "Today"),
        ((0, 0), (0, 6), "Today "),
    ],
)
def test_it_refuses_a_whole_edit_in_which_one_quote_is_not_the_transcripts(studio, start, end, quote):
    valid = studio.new_span((3, 0), (3, 4))
    assert "does not say" in studio.send(spans=[valid, studio.new_span(start, end, quote)]).text
    assert stored(valid) is None


def test_it_refuses_a_label_outside_the_scheme(studio):
    response = studio.send(spans=[studio.new_span((0, 0), (0, 5), labels=["PALN"])])
    assert "not one of this project's labels: GOAL, PLAN" in response.text


def test_a_span_made_on_an_older_transcript_is_found_again_or_kept_loose(studio):
    moved, lost = studio.new_span((0, 14), (0, 22)), studio.new_span((3, 11), (3, 18))
    corrections = [
        studio.rewriting(0, 1, "So, today we make aspirin."),
        studio.rewriting(3, 1, "Never mind."),
    ]
    studio.send(corrections=corrections)
    assert studio.send(spans=[moved, lost]).status_code == 200
    assert (stored(moved).quote, stored(moved).start_offset) == ("aspirin.", 18)
    assert (stored(lost).quote, stored(lost).is_loose) == ("cloudy,", True)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda change: change | {"labels": None}, "needs a label"),
        (lambda change: change | {"extent": None}, "some words or a stretch of time"),
        (lambda change: change | {"extent": {"start": 9, "end": 2, "quote": ""}}, "ends before it starts"),
        (lambda change: change | {"passage_id": new_id()}, "must belong to a passage"),
    ],
)
def test_a_new_span_that_makes_no_sense_is_refused_with_the_reason(studio, spoil, reason):
    change = spoil(studio.new_span((0, 0), (0, 5)))
    assert reason in studio.send(spans=[change]).text
    assert stored(change) is None


def test_a_silent_span_ends_with_the_video(studio, world):
    with transaction() as db:
        db.get(Recording, world.recording.id).sqlmodel_update({"media_ready": True, "duration": 40})
    change = studio.new_span((0, 0), (0, 5)) | {"extent": {"start": 39, "end": 45}}
    studio.send(spans=[change])
    assert (stored(change).start, stored(change).end) == (39, 40)


def test_a_new_span_cannot_take_the_id_of_one_in_another_recording(studio, tmp_path):
    load(write_folder(tmp_path / "other"))
    [theirs, *_] = [span for span in rows(Span) if span.id not in studio.spans]
    change = studio.new_span((0, 0), (0, 5)) | {"id": theirs.id}
    assert studio.send(spans=[change]).status_code == 404
    assert stored(change) == theirs
