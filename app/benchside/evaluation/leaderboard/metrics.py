"""What a task measures besides the share of correct answers. It takes the responses themselves."""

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
    problems = answers.asked_in(db, [paper.run for pool in pools for paper in pool.used])
    found = []
    for pool in pools:
        given = {paper.run.id: answers.of_run(db, paper.run, problems) for paper in pool.used}
        by_column = {}
        for name, places in items.columns.items():
            counting = _counting(pool, items, places.tolist())
            if own := [given[run_id][revision_id] for run_id, revision_id in counting]:
                tally = task.tally(own)
                accuracy = {"own_accuracy": tally.accuracy} if task.accuracy_label else {}
                by_column[name] = accuracy | tally.figures
        found.append(TaskMetrics(by_column, *_rulings(db, pool, items)))
    return found


def _counting(pool: PooledRuns, items: BoardItems, places: Sequence[int]) -> list[tuple[str, str]]:
    """The run and the revision of each answer that the row counts there."""
    repeats, among = np.nonzero(pool.marks[:, places] != Mark.UNASKED)
    own = np.array(places, np.intp)[among]
    run_ids = (pool.runs[each].id for each in pool.sources[repeats, own])
    return list(zip(run_ids, items.revision_ids[own], strict=True))


def _rulings(db: Session, pool: PooledRuns, items: BoardItems) -> tuple[int, int]:
    query = (
        select(ModelResponse.run_id, ModelResponse.revision_id, Judgement)
        .select_from(ModelResponse)
        .join(Judgement)
    )
    query = query.where(
        col(ModelResponse.run_id).in_([each.id for each in pool.runs]), col(Judgement.ruling).is_not(None)
    )
    counting = set(_counting(pool, items, range(len(items))))
    ruled = [
        judgement for run_id, revision_id, judgement in db.exec(query) if (run_id, revision_id) in counting
    ]
    return len(ruled), sum(each.is_overruled for each in ruled)
