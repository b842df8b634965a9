"""Regrouping the guessable drafts of all of a project's recordings at once."""

from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import advisory_lock
from benchside.db.tables import Account, Finding, Item, Job, JobKind, Recording, ScreeningTest
from benchside.jobs import service as jobs
from benchside.prompts.request import Request
from benchside.questions import regrouping


class Regroupable(NamedTuple):
    recording: Recording
    drafts: int
    last_job: Job | None


def regroupable(db: Session, project_id: str) -> list[Regroupable]:
    """List the recordings that have enough guessable, untouched drafts for a set."""
    guessed = select(Item.recording_id).join(Finding).where(Finding.check == ScreeningTest.BLIND)
    query = select(Recording).where(Recording.project_id == project_id, col(Recording.id).in_(guessed))
    return [
        Regroupable(each, drafts, jobs.latest(db, recording_id=each.id, kind=JobKind.REGROUP))
        for each in db.exec(query.order_by(col(Recording.name))).all()
        if (drafts := len(regrouping.guessable_drafts(db, each))) >= SET_SIZE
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
