from collections import Counter
from random import Random

import numpy as np
import pytest

from benchside.analysis.intervals import crossed_accuracy
from benchside.analysis.quiz_samples import Candidate, deal, draw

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
