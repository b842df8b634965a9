"""A guesser that learns from how options look: a conditional logit, tested on items it has not seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchside.analysis.items import Question
from benchside.analysis.option_measures import Floats, OptionMeasures
from benchside.analysis.shortcuts import RULES, pick_probabilities

FOLDS = 5
MIN_ITEMS = 20  # with fewer, there is too little to learn from
RIDGE = 3.0
NEWTON_STEPS = 8
LAST_STEP = 1e-6  # Each step is about the square of the one before, so the next would change no score.

Features = dict[str, Floats]


def guess(questions: Sequence[Question], measured: Sequence[OptionMeasures]) -> Floats | None:
    """Return the chance that the guesser gets each item right, or None if there are too few items."""
    if len(questions) < MIN_ITEMS or len(all_folds := np.unique(folds := _folds(questions))) < 2:
        return None
    latest = _latest_times(questions, measured)
    tables = _tables([_features(options, latest[options.places]) for options in measured])
    parts = [
        (fold, options.places[inside], np.compress(inside, table, axis=2))
        for options, table in zip(measured, tables, strict=True)
        for fold in all_folds
        if (inside := folds[options.places] == fold).any()
    ]
    weights = {fold: _fit([table for other, _, table in parts if other != fold]) for fold in all_folds}
    credits = np.zeros(len(questions))
    for fold, places, table in parts:
        scores = np.vstack([np.zeros(len(places)), weights[fold] @ table])
        credits[places] = pick_probabilities(scores.round(9))[0]
    return credits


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


def _fit(tables: Sequence[Floats]) -> Floats:
    weights = np.zeros(tables[0].shape[1])
    for _ in range(NEWTON_STEPS):
        gradient, hessian = RIDGE * weights, RIDGE * np.eye(len(weights))
        for table in tables:
            scores = weights @ table
            best = scores.max(axis=0, initial=0)  # The answer's own score is 0.
            odds = np.exp(scores - best)
            weighted = table * (odds / (odds.sum(axis=0) + np.exp(-best)))[:, None]
            expected = weighted.sum(axis=0)
            gradient += expected.sum(axis=1)
            hessian += (weighted @ table.swapaxes(1, 2)).sum(axis=0) - expected @ expected.T
        step = np.linalg.solve(hessian, gradient)
        weights -= step
        if np.abs(step).max(initial=0) < LAST_STEP:
            break
    return weights


def _tables(features: Sequence[Features]) -> list[Floats]:
    """How each distractor differs from its answer, indexed by distractor, feature and item.

    A feature that never differs would get no weight, and is left out.
    """
    names = list(dict.fromkeys(name for each in features for name in each))
    tables = []
    for each in features:
        absent = np.zeros_like(each["length"])
        values = np.stack([each.get(name, absent) for name in names], axis=1)
        differences = values[1:] - values[0]
        tables.append(np.where(np.isnan(differences), 0, differences))
    differs = np.any([table.any(axis=(0, 2)) for table in tables], axis=0)
    return [np.compress(differs, table, axis=1) for table in tables]


def _latest_times(questions: Sequence[Question], measured: Sequence[OptionMeasures]) -> Floats:
    """For each item, the latest time that any option in its recording names."""
    numbers: dict[str, int] = {}
    recordings = np.array([numbers.setdefault(each.recording, len(numbers)) for each in questions])
    latest = np.ones(len(numbers))
    for options in measured:
        np.fmax.at(latest, recordings[options.places], options.ends.max(axis=0))
    return np.asarray(latest[recordings])


def _features(options: OptionMeasures, latest: Floats) -> Features:
    features = {"length": np.log1p(options.lengths)}
    features |= {name: rule.pick_probabilities(options) for name, rule in RULES.items()}
    return features | (_time_features(options, latest) if options.timed else _text_features(options))


def _text_features(options: OptionMeasures) -> Features:
    """Distractors that are each made from the answer leave it the option most like the rest."""
    return {"overlap": options.overlaps, "echoes": np.minimum(options.echoes, 5)}


def _time_features(options: OptionMeasures, latest: Floats) -> Features:
    lags = options.now - options.ends
    return {
        "width": np.log1p(np.abs(options.widths)),
        "position": options.middles / latest,
        "gap": np.log1p(options.gaps),
        "lag": np.log1p(np.maximum(lags, 0)),
        "late": (lags < 0).astype(float),
        **_bins("eighth", 8 * options.middles / latest),
        **_bins("lag", np.log2(np.maximum(lags, 32))),
    }


def _bins(name: str, values: Floats) -> Features:
    """A feature for each whole number that the values round down to."""
    bins = np.floor(values)
    return {f"{name} {each}": (bins == each).astype(float) for each in np.unique(bins[~np.isnan(bins)])}
