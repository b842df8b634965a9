"""The row of the people who answered at a quiz's link."""

import numpy as np
from sqlmodel import Session, col, select

from benchside.analysis.intervals import Estimate, crossed_accuracy
from benchside.analysis.scoring import WHOLE_SETS
from benchside.core.wording import applicable, counted
from benchside.db.tables import Participant, Quiz, QuizAnswer, QuizItem, Release
from benchside.evaluation.leaderboard.baselines import Baseline
from benchside.evaluation.leaderboard.revision_index import numbers_of
from benchside.evaluation.leaderboard.scope import BoardItems

NAME = "People in a quiz"


def baseline(db: Session, project_id: str, items: BoardItems) -> Baseline | None:
    """A sample takes equally from each stage, so each stage is weighted by its share of the board's items."""
    query = (
        select(QuizItem.revision_id, Participant.browser_hash, QuizAnswer.correct, Participant.left_out)
        .select_from(Release)
        .join(Quiz, col(Quiz.release_id) == Release.id)
        .join(Participant)
        .join(QuizAnswer)
        .join(QuizItem, col(QuizItem.id) == QuizAnswer.quiz_item_id)
    )
    given = db.exec(query.where(Release.project_id == project_id, col(QuizAnswer.letter).is_not(None))).all()
    if not given:
        return None
    revision_ids, browsers, correct, left_out = map(np.array, zip(*given, strict=True))
    found, indexes = items.index.find(numbers_of(revision_ids.tolist()))
    counts = found & ~left_out
    if not counts.any():
        return None
    indexes, scores = indexes[counts[found]], correct[counts].astype(float)
    names, people = np.unique(browsers[counts], return_inverse=True)
    times_answered = np.bincount(indexes, minlength=len(items))
    parts = np.argmax(list(items.parts.values()), axis=0)

    def estimate(column: np.ndarray) -> Estimate:
        answered, here = column[times_answered[column] > 0], np.isin(indexes, column)
        in_column, in_sample = np.bincount(parts[column]), np.bincount(parts[answered])
        asked = indexes[here]
        weights = in_column[parts[asked]] / in_sample[parts[asked]] / times_answered[asked]
        return crossed_accuracy(len(answered), scores[here], weights, people[here], items.clusters[asked])

    cells = {
        name: estimate(column)
        for name, column in items.columns.items()
        if times_answered[column].any() and not (name == WHOLE_SETS and items.has_whole_sets_column)
    }
    omitted = len(set(browsers[found & left_out]))
    detail = applicable(
        "1 person" if len(names) == 1 else f"{len(names):,} people",
        counted(len(scores), "answer"),
        omitted and f"{omitted:,} more left out",
    )
    return Baseline(NAME, ", ".join(detail), cells, people=len(names), answers=len(scores))
