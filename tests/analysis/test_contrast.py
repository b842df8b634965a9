import random
from dataclasses import replace

import numpy as np
import pytest

from benchside.analysis.contrast import (
    MAX_POOL,
    ClipAnswer,
    ProposedSet,
    SetKind,
    broken_sets,
    kind_of,
    nearest_sets,
    overlap,
    pools,
    valid_sets,
)
from benchside.analysis.items import Question
from benchside.core.times import Period

POOL = [
    ClipAnswer(Period(100 * n, 100 * n + 30), f"Act {n}", f"So that thing {n} happens.") for n in range(6)
]
OPTIONS = ("To wet it.", "To dry it.", "To cool it.")
MEMBERS = [
    Question(str(n), str(n), "stage1", "dye", "Why?", (*OPTIONS[n:], *OPTIONS[:n]), contrast_set="s")
    for n in range(3)
]


def proposal(*indexes):
    return ProposedSet(SetKind.REASON, {index: f"To reach {index}." for index in indexes})


@pytest.mark.parametrize("count", [0, 1, 24, 25, 49, 1000])
def test_pools_hold_each_clip_once_and_are_nearly_equal(count):
    found = pools(count)
    assert [index for pool in found for index in pool] == list(range(count))
    assert all(min(count, MAX_POOL // 2) <= len(pool) <= MAX_POOL for pool in found)


def test_only_sets_of_three_free_clips_with_different_options_are_kept():
    same = ProposedSet(SetKind.REASON, {3: "To dry.", 4: "to dry", 5: "To wet."})
    proposed = [
        proposal(0, 1),
        proposal(0, 1, 9),
        proposal(-1, 0, 1),
        proposal(0, 1, 2),
        proposal(2, 3, 4),
        same,
    ]
    assert valid_sets(proposed, POOL) == [proposal(0, 1, 2)]


def test_clips_that_overlap_share_no_set():
    pool = [*POOL[:2], POOL[2]._replace(clip=Period(120, 150))]
    assert valid_sets([proposal(0, 1, 2)], pool) == []


def test_like_acts_go_together_unless_their_answers_mean_the_same():
    acts = np.array([[one % 2 == other % 2 for other in range(6)] for one in range(6)], np.float32)
    answers = np.eye(6, dtype=np.float32)
    assert [set(each.options) for each in nearest_sets(POOL, acts, answers)] == [{0, 2, 4}, {1, 3, 5}]
    answers[0, 2] = answers[2, 0] = 0.9
    assert [set(each.options) for each in nearest_sets(POOL, acts, answers)] == [{1, 3, 5}]


@pytest.mark.parametrize("seed", range(20))
def test_sets_by_similarity_never_share_a_clip_or_overlap(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    starts = sorted(rng.uniform(0, 400) for _ in range(12))
    pool = [ClipAnswer(Period(at, at + 30), "", f"To reach {n}.") for n, at in enumerate(starts)]
    sets = nearest_sets(pool, numbers.random((12, 12), np.float32), numbers.random((12, 12), np.float32))
    used = [index for each in sets for index in each.options]
    assert 0 < len(used) == len(set(used)) == 3 * len(sets)
    assert not any(overlap(pool[index].clip for index in each.options) for each in sets)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("So that it will not boil.", SetKind.REASON),
        ("The colour will fade.", SetKind.EXPECTATION),
        ("Some solid is left.", SetKind.JUDGEMENT),
        ("The flask’s wall is dry.", SetKind.JUDGEMENT),
    ],
)
def test_an_answer_has_the_kind_that_its_wording_shows(answer, kind):
    assert kind_of(answer) == kind


@pytest.mark.parametrize(
    "third",
    [
        None,
        replace(MEMBERS[2], text="Why not?"),
        replace(MEMBERS[2], options=MEMBERS[0].options),
        replace(MEMBERS[2], options=("To chill it.", *OPTIONS[:2])),
        replace(MEMBERS[2], recording="other"),
    ],
)
def test_a_set_is_broken_unless_each_option_is_right_once_under_one_question(third):
    assert broken_sets(MEMBERS) == set()
    assert broken_sets(filter(None, [*MEMBERS[:2], third])) >= {"0", "1"}
