"""The figures, against scikit-learn, krippendorff and SciPy on word-by-word tables."""

import random
from itertools import combinations
from statistics import fmean

import krippendorff
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from benchside.analysis.agreement import AgreementCounts, Coverage, LabelRange

WORDS, LABELS = 200, "abc"


def layers(seed, annotators):
    """Each annotator keeps, shifts or relabels the same overlapping spans."""
    chance = random.Random(seed)
    common = [
        (chance.choice(LABELS), chance.randrange(3, WORDS - 20), chance.randint(4, 12)) for _ in range(30)
    ]
    return {
        f"annotator {n}": {
            LabelRange(chance.choice([label] * 5 + [*LABELS]), start + chance.randint(-3, 3), start + length)
            for label, start, length in common
            if chance.random() < 0.8
        }
        for n in range(annotators)
    }


def by_word(marks, labels=LABELS):
    covering = ({each.label for each in marks if each.start <= word < each.stop} for word in range(WORDS))
    return [sum(2**n for n, label in enumerate(labels) if label in given) for given in covering]


def matches(one, other):
    words = [[(each.label, set(range(each.start, each.stop))) for each in layer] for layer in (one, other)]
    alike = [[a == b and 2 * len(x & y) >= len(x | y) for b, y in words[1]] for a, x in words[0]]
    return int((maximum_bipartite_matching(csr_array(np.array(alike))) >= 0).sum())


@pytest.mark.parametrize("annotators", [2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_the_figures_match_independent_implementations(seed, annotators):
    given = layers(seed, annotators)
    tally = AgreementCounts.of(WORDS, given)
    for labels, scores in [(LABELS, tally.overall()), *((label, tally.of_label(label)) for label in LABELS)]:
        table = [by_word(marks, labels) for marks in given.values()]
        assert scores.kappa == pytest.approx(
            fmean(cohen_kappa_score(*pair) for pair in combinations(table, 2))
        )
        assert scores.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
        kept = ([each for each in marks if each.label in labels] for marks in given.values())
        pairs = list(combinations(kept, 2))
        assert scores.f1 == pytest.approx(
            2 * sum(matches(*pair) for pair in pairs) / sum(len(a + b) for a, b in pairs)
        )


@pytest.mark.parametrize("seed", range(5))
def test_each_pair_is_compared_on_what_both_were_given(seed):
    given = layers(seed, 3)
    parts = dict(zip(given, [range(WORDS), range(20, 120), range(90, 170)], strict=True))
    coverage = {name: Coverage((part.start, part.stop)) for name, part in parts.items()}
    tally = AgreementCounts.of(WORDS, given, coverage)
    table = np.array([by_word(marks) for marks in given.values()], dtype=float)
    for row, part in zip(table, parts.values(), strict=True):
        row[: part.start] = row[part.stop :] = np.nan
    pairs = [np.array(pair)[:, ~np.isnan(sum(pair))] for pair in combinations(table, 2)]
    assert tally.words.total() == 150
    assert tally.overall().kappa == pytest.approx(fmean(cohen_kappa_score(*pair) for pair in pairs))
    assert tally.overall().alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))


def test_spans_are_cut_at_the_edge_of_what_both_were_given():
    whole = [LabelRange("a", 0, 14), LabelRange("a", 30, 35), LabelRange("b", 0, 62, silent=True)]
    part = [
        LabelRange("a", 10, 14),
        LabelRange("b", 60, 62, silent=True),
        LabelRange("b", 70, 70, silent=True),
    ]
    tally = AgreementCounts.of(WORDS, {"whole": whole, "part": part}, {"part": Coverage((10, 20), (60, 90))})
    assert (tally.overall().f1, tally.overall().spans) == (4 / 5, 5)


def test_without_overlaps_the_confusion_table_is_the_usual_one():
    chance, names = random.Random(0), [*LABELS, "none"]
    words = [chance.choices(names, k=WORDS) for _ in range(2)]
    given = {
        str(n): [LabelRange(label, at, at + 1) for at, label in enumerate(each) if label != "none"]
        for n, each in enumerate(words)
    }
    cells = AgreementCounts.of(WORDS, given).confusion()
    table = [[cells[row, column] for column in (*LABELS, None)] for row in (*LABELS, None)]
    assert table == confusion_matrix(*words, labels=names).tolist()


def test_a_figure_that_is_undefined_is_not_given():
    scores = AgreementCounts.of(WORDS, {"one": [], "other": []}).overall()
    assert (scores.kappa, scores.alpha, scores.f1) == (None, None, None)
