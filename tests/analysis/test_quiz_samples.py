from collections import Counter
from random import Random

import numpy as np
import pytest

from benchside.analysis.intervals import crossed_accuracy
from benchside.analysis.quiz_samples import Candidate, Content, deal, draw
from benchside.core.times import Period

# Each three spans make a contrast set, and some of them give timed items too.
ITEMS = [
    *(Candidate(f"why {n}", "stage1", f"set {n // 3}", n // 3) for n in range(300)),
    *(Candidate(f"prepared {n}", "stage2", f"set {n // 3}") for n in range(0, 300, 5)),
    *(Candidate(f"inferred {n}", "stage3", f"set {n // 3}") for n in range(0, 300, 7)),
    *(Candidate(f"interview {n}", "interview", f"passage {n // 2}") for n in range(40)),
]


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_is_balanced_and_its_answers_are_spread_evenly(seed):
    random, times = Random(seed), Counter()
    sample = draw(ITEMS, 60, 12, random)
    assert set(Counter(each.stage for each in sample).values()) == {15}
    assert set(Counter(each.contrast_set for each in sample if each.stage == "stage1").values()) == {3}
    for _ in range(30):
        dealt = deal(sample, 12, times, (), random)
        assert len({each.cluster for each in dealt}) == 12
        assert dealt == sorted(dealt, key=lambda each: each.stage != "stage1")
        times.update(each.id for each in dealt)
    assert {times[each.id] for each in sample} <= {5, 6, 7}


TIMED = Content("lab", ["160s-190s", "330s-360s", "550s-580s"], asked_at="600s-630s")
WHY = Content("lab", ["To cool it.", "To dry it.", "To mix it."], Period(20, 50))


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        (WHY, Content("lab", ["To wet it.", "to cool it", "To fix it."], Period(90, 120)), False),
        (WHY, Content("lab", ["To wet it.", "To dry it.", "To fix it."], Period(45, 75)), True),
        (WHY, Content("lab", ["To wet it.", "To ice it.", "To fix it."], Period(25, 55)), False),
        (WHY, WHY._replace(recording_id="kitchen"), True),
        (TIMED, WHY._replace(clip=Period(150, 180)), False),
        (TIMED, WHY._replace(clip=Period(330, 360)), True),
        (TIMED, Content("lab", ["372s-402s", "500s-530s", "162s-192s"]), False),
        (TIMED, Content("lab", ["605s-635s", "10s-40s", "90s-120s"]), False),
        (TIMED, Content("lab", ["372s-402s", "330s-360s", "90s-120s"]), True),
    ],
)
def test_nobody_gets_two_items_of_which_one_gives_the_other_away(one, other, together):
    pair = [Candidate(name, "stage1", name, content=each) for name, each in (("a", one), ("b", other))]
    for first, second in (pair, pair[::-1]):
        assert len(deal(pair, 2, {second.id: 1}, (), Random(0))) == 1 + together
        assert len(deal([second], 1, {}, [first], Random(0))) == together


def test_a_small_sample_grows_until_one_person_can_be_asked_enough():
    assert len({each.cluster for each in draw(ITEMS[:300], 5, 5, Random(0))}) == 5


@pytest.mark.parametrize(("people", "each"), [(5, 30), (20, 12), (100, 12)])
def test_intervals_cover_the_truth_though_people_and_items_both_differ(people, each):
    random, covered = np.random.default_rng(0), 0
    who = np.repeat(np.arange(people), each)
    what = np.arange(people * each) % 60
    for _ in range(400):
        ease = random.normal(size=people)[who] + 1.5 * random.normal(size=60)[what]
        scores = (random.logistic(size=len(who)) < ease).astype(float)
        found = crossed_accuracy(60, scores, 1 / np.bincount(what)[what], who, what)
        covered += found.low <= 50 <= found.high
    assert 0.93 <= covered / 400 <= 0.995


def test_one_person_says_little_about_people():
    found = crossed_accuracy(40, np.arange(40) % 2.0, np.ones(40), np.zeros(40, int), np.arange(40))
    assert (round(found.low), found.value, round(found.high)) == (5, 50, 95)
