"""What a task measures besides the share of correct answers. It takes the responses themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlmodel import Session, col, select

from benchside.evaluation import answers
from benchside.evaluation.models import Judgement, Response
from benchside.leaderboard.papers import Mark
from benchside.leaderboard.pooling import Pool
from benchside.leaderboard.scope import Items
from benchside.tasks.base import Task


@dataclass(frozen=True)
class Figures:
    by_column: dict[str | None, dict[str, float]] = field(default_factory=dict)
    checked: int = 0  # verdicts on which a person has ruled
    overruled: int = 0


def of(db: Session, task: Task, pools: Sequence[Pool], items: Items) -> list[Figures]:
    if not (task.judged or task.accuracy_is):
        return [Figures()] * len(pools)
    problems = answers.asked_in(db, [paper.run for pool in pools for paper in pool.used])
    found = []
    for pool in pools:
        given = {paper.run.id: answers.of_run(db, paper.run, problems) for paper in pool.used}
        by_column = {}
        for name, places in items.columns.items():
            counting = _counting(pool, items, places.tolist())
            if own := [given[run_id][revision_id] for run_id, revision_id in counting]:
                tally = task.tally(own)
                accuracy = {"own_accuracy": tally.accuracy} if task.accuracy_is else {}
                by_column[name] = accuracy | tally.figures
        found.append(Figures(by_column, *_rulings(db, pool, items)))
    return found


def _counting(pool: Pool, items: Items, places: Sequence[int]) -> list[tuple[str, str]]:
    """The run and the revision of each answer that the row counts there."""
    repeats, among = np.nonzero(pool.marks[:, places] != Mark.UNASKED)
    own = np.array(places, np.intp)[among]
    run_ids = (pool.runs[each].id for each in pool.sources[repeats, own])
    return list(zip(run_ids, items.revision_ids[own], strict=True))


def _rulings(db: Session, pool: Pool, items: Items) -> tuple[int, int]:
    query = select(Response.run_id, Response.revision_id, Judgement).select_from(Response).join(Judgement)
    query = query.where(
        col(Response.run_id).in_([each.id for each in pool.runs]), col(Judgement.ruling).is_not(None)
    )
    counting = set(_counting(pool, items, range(len(items))))
    ruled = [
        judgement for run_id, revision_id, judgement in db.exec(query) if (run_id, revision_id) in counting
    ]
    return len(ruled), sum(each.is_overruled for each in ruled)
