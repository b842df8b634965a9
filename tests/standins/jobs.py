"""A job that only makes calls, for testing the layer that all jobs share."""

from benchside.db import fetch, insert, transaction
from benchside.db.tables import Job, JobKind
from benchside.jobs import limits
from benchside.projects import service as projects
from benchside.prompts.request import Request
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt

MODEL = "openai:m"
MINUTE = 0.4


def new_job():
    with transaction() as db:
        project = projects.get_or_create(db, "default")
        return insert(db, Job(project_id=project.id, kind=JobKind.EVALUATE, title="Ask"))


def reread(job):
    with transaction() as db:
        return fetch(db, Job, job.id)


def caller_for(job, model=MODEL, minute=MINUTE):
    return ModelCaller(Attempt(job.id, job.attempt), model, minute=minute)


def ask_all(caller, count):
    """Each request is its own number. Returns the failures."""
    return caller.for_each([str(n) for n in range(count)], lambda n: caller.ask(n, Request(n)), "Asking")


def set_terms(job, model=MODEL, **values):
    with transaction() as db:
        limits.add_model(db, job.project_id, model).sqlmodel_update(values)
