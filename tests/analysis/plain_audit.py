"""The rules and the guesser, worked out one item at a time. The quick ones must give the same figures."""

from math import inf, log1p, log2

import numpy as np

from benchside.analysis.guesser import NEWTON_STEPS, RIDGE
from benchside.analysis.words import content_words


def picks(scores):
    return [(score == max(scores)) / scores.count(max(scores)) for score in scores]


def rule_scores(question):
    """A rule that does not apply has no scores."""
    periods, now, asked = question.periods, question.current_point, set(content_words(question.text))
    starts, lengths = [each.start for each in periods], [len(text) for text in question.options]
    widths, middles = [round(each.width, 3) for each in periods], [each.middle for each in periods]
    return {
        "widest": widths,
        "narrowest": [-each for each in widths],
        "earliest": [-each for each in starts],
        "middle": _in_the_middle(starts),
        "latest": starts,
        "latest_past": [each if each < now.start else -inf for each in starts] if now else [],
        "loneliest": [sorted(abs(each - other) for other in middles)[1] for each in middles],
        "longest_text": lengths,
        "middle_text": _in_the_middle(lengths),
        "shortest_text": [-each for each in lengths],
        "echo": [] if periods else [len(asked & set(content_words(text))) for text in question.options],
    }


def _in_the_middle(values):
    middle = sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1]
    return [each in middle for each in values]


def guess(questions, folds):
    features = [_features(each, questions) for each in questions]
    names = sorted({name for rows in features for row in rows for name in row})
    tables = [np.array([[row.get(name, 0) for name in names] for row in rows], float) for rows in features]
    items = list(zip(tables, folds, strict=True))
    weights = {fold: _fit([table for table, own in items if own != fold]) for fold in set(folds)}
    return [picks((table @ weights[fold]).round(9).tolist())[0] for table, fold in items]


def _fit(tables):
    weights = np.zeros(tables[0].shape[1])
    for _ in range(NEWTON_STEPS):
        gradient, hessian = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for table in tables:
            odds = np.exp(table @ weights)
            shares = odds / odds.sum()
            centred = table - shares @ table
            gradient += centred[0]
            hessian += centred.T * shares @ centred
        weights += np.linalg.solve(hessian, gradient)
    return weights


def _features(question, among):
    scores, rows = rule_scores(question), []
    ends = [period.end for each in among if each.recording == question.recording for period in each.periods]
    bags = [set(content_words(text)) for text in question.options]
    for at, text in enumerate(question.options):
        row = {name: picks(each)[at] for name, each in scores.items() if each} | {"length": log1p(len(text))}
        if question.periods:
            row |= _time_features(question.periods[at], question.current_point, max([1, *ends]))
            row["gap"] = log1p(scores["loneliest"][at])
        else:
            row["overlap"] = sum(len(bags[at] & other) / max(len(bags[at] | other), 1) for other in bags)
            row["echoes"] = min(scores["echo"][at], 5)
        rows.append(row)
    return rows


def _time_features(period, now, latest):
    row = {"width": log1p(abs(period.width)), "position": period.middle / latest}
    row[f"eighth {int(8 * period.middle / latest)}"] = 1
    if now:
        lag = now.start - period.end
        row |= {"lag": log1p(max(lag, 0)), "late": lag < 0, f"lag {int(log2(max(lag, 32)))}": 1}
    return row
