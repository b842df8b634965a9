"""No column, name or order of a data set tells an answer, even to someone who reads all its rows together."""

import math
import random
from dataclasses import replace
from itertools import permutations
from uuid import UUID

import pytest

from benchmarks import published_rows
from benchside.analysis.items import Question
from benchside.analysis.shared_moments import SharedMoments
from benchside.core.times import Period
from benchside.questions.contrast_sets import new_set

SIGMAS = 3.5  # about ninety rules are tried, so one would often be two standard errors off by luck


def telling(rows, answers):
    return {
        key
        for key, (points, count) in published_rows.results(rows, answers).items()
        if abs(points) > SIGMAS * 100 * math.sqrt(2 / 9 / count)
    }


@pytest.mark.slow
def test_no_rule_beats_chance_until_a_leak_is_planted(home, monkeypatch):
    ids = random.Random("ids")
    monkeypatch.setattr("benchside.db.tables.base.uuid4", lambda: UUID(int=ids.getrandbits(128)))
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


def timed(*starts, recording="r"):
    return Question("id", "key", "stage3", recording, "When?", tuple(f"{at}s-{at + 30}s" for at in starts))


def test_once_answers_share_a_moment_distractors_that_share_one_are_preferred():
    shared = SharedMoments()
    for question in (timed(100, 400, 700), timed(100, 1000, 1300)):
        shared.add(question)
    together, apart = timed(2000, 400, 1000), timed(2000, 2400, 2800)
    assert shared.cost(together, together.periods) < shared.cost(apart, apart.periods) == 0
    assert shared.cost(timed(0, 0, 0, recording="another"), together.periods) == 0


def test_taking_an_item_out_leaves_the_moments_as_if_it_had_never_been_there():
    first, second, third = timed(100, 400, 700), timed(100, 410, 1300), timed(110, 1300, 1600)
    changed, plain = SharedMoments(), SharedMoments()
    for question, times in ((first, 1), (second, 1), (third, 1), (first, -1)):
        changed.add(question, times)
    for question in (second, third):
        plain.add(question)
    options = [Period(100, 130), Period(400, 430), Period(700, 730)]
    assert changed.cost(first, options) == pytest.approx(plain.cost(first, options))
    assert plain.cost(first, options) != 0
