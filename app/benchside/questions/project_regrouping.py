"""Regrouping the guessable drafts of all of a project's recordings at once."""

from collections import Counter
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import advisory_lock
from benchside.db.tables import Account, Job, JobKind, Recording
from benchside.prompts.request import Request
from benchside.questions import regrouping


class Regroupable(NamedTuple):
    recording: Recording
    drafts: int
    last_job: Job | None


def regroupable(db: Session, project_id: str) -> list[Regroupable]:
    """List the recordings that have enough guessable, untouched drafts for a set."""
    query = select(Recording).where(Recording.project_id == project_id).order_by(col(Recording.name))
    recordings = db.exec(query).all()
    drafts = Counter(regrouping.guessable_draft_ids(db, [each.id for each in recordings]).values())
    regroupings = select(Job).where(Job.project_id == project_id, Job.kind == JobKind.REGROUP)
    last_jobs = {job.recording_id: job for job in db.exec(regroupings.order_by(col(Job.created_at)))}
    return [
        Regroupable(each, drafts[each.id], last_jobs.get(each.id))
        for each in recordings
        if drafts[each.id] >= SET_SIZE
    ]


def planned_requests(db: Session, project_id: str, model: ModelName) -> list[Request]:
    recordings = [each.recording for each in regroupable(db, project_id)]
    return [request for each in recordings for request in regrouping.planned_requests(db, each, model)]


def start(db: Session, actor: Account, project_id: str, model: ModelName) -> None:
    """A recording that is being regrouped already is left to its job."""
    advisory_lock(db, f"{project_id} {JobKind.REGROUP}")
    if not (found := regroupable(db, project_id)):
        raise InputError("No recording has the three guessable, untouched drafts that a contrast set takes.")
    for recording, _, last_job in found:
        if not (last_job and last_job.unfinished):
            regrouping.start(db, actor, recording, model)
