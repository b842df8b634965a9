"""No column, name or order of a data set tells an answer, even to someone who reads all its rows together."""

import math
import random
from dataclasses import replace
from itertools import permutations

import pytest

from benchmarks import published_rows
from benchside.questions.contrast_sets import new_set

SIGMAS = 3.5  # about ninety rules are tried, so one would often be two standard errors off by luck


def telling(rows, answers):
    return {
        key
        for key, (points, count) in published_rows.results(rows, answers).items()
        if abs(points) > SIGMAS * 100 * math.sqrt(2 / 9 / count)
    }


@pytest.mark.slow
def test_no_rule_beats_chance_until_a_leak_is_planted(home):
    rows, dataset = published_rows.publish(published_rows.make_release(8, random.Random(0)))
    answers = {row.id: row.answer for row in dataset.rows["test"]}
    assert len(rows) == 816
    assert {row.answer for row in rows} == {None}
    assert telling(rows, answers) == set()

    assert telling(published_rows.with_clip_times(rows, dataset), answers) == {
        ("stage2", "other rows' clip frames"),
        ("stage3", "other rows' clip frames"),
    }
    by_letter = [[row for row in rows if answers[row.id] == letter] for letter in "ABC"]
    in_turn = [row for three in zip(*by_letter, strict=False) for row in three]
    assert ("stage1", "row number") in telling(in_turn, answers)
    longer = [
        replace(
            row,
            options=[text + " now" * 9 * ("ABC"[n] == answers[row.id]) for n, text in enumerate(row.options)],
        )
        for row in rows
        if row.stage == "interview"
    ]
    assert ("interview", "guesser") in telling(longer, answers)


def test_a_sets_order_of_options_is_the_same_for_any_order_of_its_clips():
    orders = set()
    for answers in permutations(["Heat", "Cold", "Damp"]):
        members = new_set("Why?", answers)
        assert tuple(each["answer"] for each in members) == answers
        orders.add(
            tuple(each["answer"] for each in sorted(members, key=lambda each: each["answer_position"]))
        )
    assert len(orders) == 1
