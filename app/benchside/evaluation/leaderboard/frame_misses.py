"""The timed items for which a run's still pictures show nothing of some option."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from functools import lru_cache
from math import ceil
from typing import Any

import numpy as np
from sqlalchemy import Select
from sqlmodel import Session, col, func

from benchside.analysis.items import CHOICE_TASK, STAGE1
from benchside.core.times import Period
from benchside.db.tables import Item, Job, ModelResponse, Recording, Revision, Run
from benchside.evaluation.leaderboard.pools import PooledRuns
from benchside.evaluation.leaderboard.revision_index import Numbers, numbers_of
from benchside.evaluation.leaderboard.run_scores import Mark
from benchside.evaluation.leaderboard.scope import BoardItems
from benchside.evaluation.plans import EvaluationPlan
from benchside.formats.conditions import Condition
from benchside.prompts import sampling
from benchside.prompts.answer_requests import DeliveryOptions

_MAX_KNOWN = 4096
_known: dict[Hashable, Numbers] = {}  # shared by the runs that sampled the same revisions alike


def count(db: Session, pool: PooledRuns, items: BoardItems) -> int:
    """Count them among the row's items. A model that takes video sees all of it."""
    missed = np.zeros(len(items), bool)
    for scores in pool.used:
        run = scores.run
        takes_stills = (
            run.provider == "openai" and run.used.frames != 0 and not Condition.parse(run.setting).no_video
        )
        if takes_stills and run.task == CHOICE_TASK and run.job_id and (job := db.get(Job, run.job_id)):
            _, indexes = items.index.find(_of_run(db, run, EvaluationPlan.of(job)))
            missed[indexes] = True
    return int((missed & (pool.marks < Mark.FAILED.value).any(axis=0)).sum())


def _of_run(db: Session, run: Run, plan: EvaluationPlan) -> Numbers:
    delivery = plan.delivery.model_copy(update={"frames": run.used.frames or plan.delivery.frames})
    key = plan.revisions, plan.release_id, delivery.frames, delivery.focus
    if (missed := _known.get(key)) is None:
        if len(_known) >= _MAX_KNOWN:
            _known.clear()
        missed = _known[key] = _find(db, run, delivery)
    return missed


def _find(db: Session, run: Run, delivery: DeliveryOptions) -> Numbers:
    columns: list[Any] = [Revision.id, Revision.answer, Revision.distractors, Revision.current_point]
    columns.append(func.coalesce(ModelResponse.video_start, Recording.intro_seconds))
    columns.append(func.coalesce(ModelResponse.video_end, Recording.duration, 0))
    query = Select[Any](*columns).select_from(ModelResponse).join(Revision).join(Item).join(Recording)
    query = query.where(col(ModelResponse.run_id) == run.id, col(ModelResponse.rotation) == 0)
    missed = []
    for id_, answer, distractors, current_point, *shown in db.execute(query.where(col(Item.group) != STAGE1)):
        options = list(filter(None, map(Period.parse, (answer, *distractors))))
        if len(options) > len(distractors):
            times = _times(delivery, Period(*shown), options, Period.parse(current_point))
            if any(bisect_left(times, each.start) == bisect_left(times, each.end) for each in options):
                missed.append(id_)
    return numbers_of(missed)


def _times(
    delivery: DeliveryOptions, shown: Period, options: Sequence[Period], current_point: Period | None
) -> Sequence[float]:
    if delivery.focus:
        return sampling.over_options(shown, options, current_point, delivery.frames, delivery.focus.fps)
    return _even_times(shown, delivery.frames)


@lru_cache(maxsize=256)
def _even_times(shown: Period, frames: int) -> Sequence[float]:
    return sampling.even_seconds(range(ceil(shown.start), ceil(shown.end)), frames)
