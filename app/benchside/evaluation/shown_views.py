"""Keeps a run's answers and its label true to the views that it shows."""

from collections.abc import Iterable

from sqlmodel import Session, col, delete, select, update

from benchside.core.wording import applicable
from benchside.db import fetch
from benchside.db.tables import Item, Job, Judgement, ModelResponse, Recording, Revision, Run
from benchside.evaluation.materials import view_of
from benchside.evaluation.plans import EvaluationPlan
from benchside.formats.conditions import Condition
from benchside.prompts.view import View

_CAMERA = "camera "


def variant(plan: EvaluationPlan, condition: Condition, views: Iterable[View | None]) -> str:
    """Cameras go by number, because a variant is published and a track's name may be private."""
    numbers = sorted({view.camera.number if view.camera else 1 for view in views if view})
    names_cameras = not condition.no_video and numbers not in ([], [1])
    cameras = names_cameras and " and ".join(f"{_CAMERA}{number}" for number in numbers)
    return ", ".join(applicable(plan.variant(condition), cameras))


def bring_up_to_date(db: Session, job: Job) -> None:
    """Have a resumed job ask again whatever it asked with a view that has changed since."""
    plan = EvaluationPlan.of(job)
    of_job = select(ModelResponse.id).join(Run).join(Revision).join(Item).where(Run.job_id == job.id)
    recording_ids = db.scalars(of_job.with_only_columns(col(Item.recording_id)).distinct()).all()
    views = [view_of(db, fetch(db, Recording, id_), plan.release_id) for id_ in recording_ids]
    saw_video = of_job.where(col(ModelResponse.video_start).is_not(None))
    for view in filter(None, views):
        outdated = saw_video.where(Item.recording_id == view.recording_id, ModelResponse.view_key != view.key)
        if ids := db.exec(outdated).all():
            db.exec(delete(Judgement).where(col(Judgement.response_id).in_(ids)))
            unasked = update(ModelResponse).values(reply=None, letter=None, outcome=None)
            db.exec(unasked.where(col(ModelResponse.id).in_(ids)))
    for run in db.exec(select(Run).where(Run.job_id == job.id)).all():
        label = variant(plan, Condition.parse(run.setting), views)
        if _CAMERA in label + run.variant:
            run.variant = label
    db.commit()  # or others' saves would wait while the rest is read
