"""What a task measures besides the share of correct answers. This reads the full responses."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlmodel import Session, col, select

from benchside.db.tables import Judgement, ModelResponse
from benchside.evaluation import answers
from benchside.evaluation.leaderboard.pools import PooledRuns
from benchside.evaluation.leaderboard.run_scores import Mark
from benchside.evaluation.leaderboard.scope import BoardItems
from benchside.tasks.base import Task


@dataclass(frozen=True)
class TaskMetrics:
    by_column: dict[str | None, dict[str, float]] = field(default_factory=dict)
    checked: int = 0  # verdicts on which a person has ruled
    overruled: int = 0


def of_pools(db: Session, task: Task, pools: Sequence[PooledRuns], items: BoardItems) -> list[TaskMetrics]:
    if not (task.judged or task.accuracy_label):
        return [TaskMetrics()] * len(pools)
    questions = answers.asked_in(db, [scores.run for pool in pools for scores in pool.used])
    metrics = []
    for pool in pools:
        by_run = {scores.run.id: answers.of_run(db, scores.run, questions) for scores in pool.used}
        by_column = {}
        for name, indexes in items.columns.items():
            counted = _counted_keys(pool, items, indexes.tolist())
            if counted_answers := [by_run[run_id][revision_id] for run_id, revision_id in counted]:
                tally = task.tally(counted_answers)
                own = tally.accuracy if task.accuracy_label else None
                accuracy = {} if own is None else {"own_accuracy": own}
                by_column[name] = accuracy | tally.figures
        metrics.append(TaskMetrics(by_column, *_count_rulings(db, pool, items)))
    return metrics


def _counted_keys(pool: PooledRuns, items: BoardItems, indexes: Sequence[int]) -> list[tuple[str, str]]:
    """List the run and the revision of each answer that the row counts for these items."""
    repeats, positions = np.nonzero(pool.marks[:, indexes] != Mark.UNASKED)
    item_indexes = np.array(indexes, np.intp)[positions]
    run_ids = (pool.runs[each].id for each in pool.sources[repeats, item_indexes])
    return list(zip(run_ids, items.revision_ids[item_indexes], strict=True))


def _count_rulings(db: Session, pool: PooledRuns, items: BoardItems) -> tuple[int, int]:
    query = (
        select(ModelResponse.run_id, ModelResponse.revision_id, Judgement)
        .select_from(ModelResponse)
        .join(Judgement)
        .where(col(ModelResponse.run_id).in_([each.id for each in pool.runs]))
        .where(col(Judgement.ruling).is_not(None))
    )
    counted = set(_counted_keys(pool, items, range(len(items))))
    ruled = [each for run_id, revision_id, each in db.exec(query) if (run_id, revision_id) in counted]
    return len(ruled), sum(each.is_overruled for each in ruled)
