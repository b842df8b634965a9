import json

import pytest

from benchside.core.errors import InputError
from benchside.formats.jsonl_export import read_rows

ROW = {
    "id": "day 1/p:0:stage1",
    "video": "day 1.mp4",
    "stage": "stage1",
    "question": "Why?",
    "answer": "To cool it",
    "rationale": None,
    "current_point": None,
    "options": ["To dry it", "To cool it"],
    "labels": ["PLAN"],
    "answer_index": 1,
    "reference_start": 30,
    "reference_end": 34,
    "clip_start": 10,
    "clip_end": 50,
    "video_duration": 90,
}
TIMED = ROW | {"id": "day 1/p:0:stage2", "stage": "stage2", "current_point": "80s-85s", "intro_seconds": 5}


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def test_only_an_item_that_is_not_timed_keeps_its_times():
    clip, timed = read_rows(lines(ROW, TIMED), "f")
    assert (clip.question.video, clip.question.id, clip.question.answer) == ("day 1", "p:0", "To cool it")
    assert (clip.question.moment, clip.question.window, clip.intro) == ((30, 34), (10, 50), 0)
    assert (timed.question.moment, timed.question.window, timed.intro) == (None, None, 5)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (json.dumps([ROW], indent=1).encode(), "f is a JSON list"),
        (lines(ROW, ROW), "f, line 2: row 1 has the same id"),
        (lines(ROW | {"answer_index": 0}), "f, line 1: “answer” is not the option at “answer_index”"),
        (lines(ROW | {"answer_index": 2}), "a whole number from 0 to 1"),
        (lines(ROW | {"clip_end": float("nan")}), "line 1: “clip_end” should be a time"),
        (lines(ROW) + b"\n" + lines(TIMED)[:40], "f, line 3, column .* stops before it is complete"),
    ],
)
def test_a_bad_row_is_named_by_its_line(data, message):
    with pytest.raises(InputError, match=message):
        read_rows(data, "f")
