"""A guesser that learns from how options look: a conditional logit, tested on items it has not seen."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchside.analysis import shortcuts
from benchside.analysis.items import Question
from benchside.analysis.words import content_words

FOLDS = 5
MIN_ITEMS = 20  # with fewer, there is too little to learn from
RIDGE = 3.0
NEWTON_STEPS = 8

Floats = NDArray[np.float64]
Features = dict[str, float]


def guess(questions: Sequence[Question]) -> list[float] | None:
    """Return the chance that the guesser gets each item right, or None if there are too few items."""
    if len(questions) < MIN_ITEMS:
        return None
    latest: dict[str, float] = {}
    for each in questions:
        latest[each.recording] = max([latest.get(each.recording, 1), *(end for _, end in each.periods)])
    table = _feature_table([row for each in questions for row in _features(each, latest[each.recording])])
    sizes, folds = np.array([len(each.options) for each in questions]), _folds(questions)
    if len(set(folds)) < 2:
        return None
    option_folds, scores = np.repeat(folds, sizes), np.zeros(len(table))
    for fold in set(folds):
        held_out = option_folds == fold
        scores[held_out] = table[held_out] @ _fit(table[~held_out], sizes[folds != fold])
    by_item = np.split(scores.round(9), np.cumsum(sizes)[:-1])
    return [shortcuts.pick_probabilities(each.tolist())[0] for each in by_item]


def _folds(questions: Sequence[Question]) -> NDArray[np.int_]:
    """Assign whole recordings to folds. With only one recording, use runs of consecutive items.

    A contrast set stays in one fold, since its other items would teach that this one's answer is wrong.
    """
    counts = Counter(each.recording for each in questions)
    if len(counts) == 1:
        first: dict[str | int, int] = {}
        places = [first.setdefault(each.contrast_set or at, at) for at, each in enumerate(questions)]
        return np.array([place * FOLDS // len(questions) for place in places])
    loads, fold_of = [0] * FOLDS, {}
    for recording, count in counts.most_common():
        fold_of[recording] = fold = loads.index(min(loads))
        loads[fold] += count
    return np.array([fold_of[each.recording] for each in questions])


def _fit(table: Floats, sizes: NDArray[np.int_]) -> Floats:
    """Fit the weights. `table` has a row for each option, and each item's first row is its answer."""
    answers, weights = np.cumsum(sizes) - sizes, np.zeros(table.shape[1])
    for _ in range(NEWTON_STEPS):
        scores = table @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, answers), sizes))
        weighted = table * (odds / np.repeat(np.add.reduceat(odds, answers), sizes))[:, None]
        expected = np.add.reduceat(weighted, answers)
        gradient = (table[answers] - expected).sum(axis=0) - RIDGE * weights
        hessian = table.T @ weighted - expected.T @ expected + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(hessian, gradient)
    return weights


def _feature_table(rows: Sequence[Features]) -> Floats:
    columns = {name: at for at, name in enumerate(dict.fromkeys(name for row in rows for name in row))}
    table = np.zeros((len(rows), len(columns)))
    for cells, row in zip(table, rows, strict=True):
        cells[[columns[name] for name in row]] = list(row.values())
    return table


def _features(question: Question, latest: float) -> list[Features]:
    rows: list[Features] = [{"length": math.log1p(len(text))} for text in question.options]
    for name, rule in shortcuts.RULES.items():
        if scores := rule.scores(question):
            for row, credit in zip(rows, shortcuts.pick_probabilities(scores), strict=True):
                row[name] = credit
    more = _time_features(question, latest) if question.periods else _text_features(question)
    return [row | extra for row, extra in zip(rows, more, strict=True)]


def _text_features(question: Question) -> list[Features]:
    """Distractors that are each made from the answer leave it the option most like the rest."""
    bags, echoes = [set(content_words(text)) for text in question.options], shortcuts.echoes(question)
    overlaps = [sum(len(bag & other) / max(len(bag | other), 1) for other in bags) for bag in bags]
    return [{"overlap": each, "echoes": min(echo, 5)} for each, echo in zip(overlaps, echoes, strict=True)]


def _time_features(question: Question, latest: float) -> list[Features]:
    rows = []
    for period, gap in zip(question.periods, shortcuts.gaps(question), strict=True):
        row = {
            "width": math.log1p(abs(period.width)),
            "position": period.middle / latest,
            f"eighth {int(8 * period.middle / latest)}": 1.0,
            "gap": math.log1p(gap),
        }
        if question.current_point:
            lag = question.current_point.start - period.end
            row |= {"lag": math.log1p(max(lag, 0)), "late": lag < 0, f"lag {int(math.log2(max(lag, 32)))}": 1}
        rows.append(row)
    return rows
