"""Access rules. Every route depends on `anyone` or on `signed_in`, most of them through a loader below."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Cookie, Depends
from sqlmodel import Session

from benchside.accounts import service as accounts
from benchside.accounts.models import Account
from benchside.db import transaction
from benchside.errors import BenchsideError, NotFoundError
from benchside.jobs.models import Job
from benchside.projects import service as projects
from benchside.projects.models import Project
from benchside.questions.models import Item
from benchside.recordings.models import Recording
from benchside.releases.models import Release

COOKIE = "benchside"


class SignInRequiredError(BenchsideError):
    pass


def _database() -> Iterator[Session]:
    with transaction() as db:
        yield db


# The scope commits before the response leaves, so whatever a browser is told was saved is on disk.
Db = Annotated[Session, Depends(_database, scope="function")]
Token = Annotated[str, Cookie(alias=COOKIE)]


def anyone() -> None:
    """The route is open to strangers on purpose."""


def signed_in(db: Db, sign_in_token: Token = "") -> Account:
    if account := accounts.signed_in(db, sign_in_token):
        return account
    raise SignInRequiredError("Sign in to go on.")


Me = Annotated[Account, Depends(signed_in)]


def _missing(noun: str) -> NotFoundError:
    """Outsiders are told the same whether or not the thing exists."""
    return NotFoundError(f"There is no such {noun} in your projects.")


def _project(project_id: str, db: Db, me: Me) -> Project:
    project = db.get(Project, project_id)
    if project and projects.has_member(db, project.id, me):
        return project
    raise _missing("project")


def _recording(recording_id: str, db: Db, me: Me) -> Recording:
    recording = db.get(Recording, recording_id)
    if recording and projects.has_member(db, recording.project_id, me):
        return recording
    raise _missing("recording")


def _item(item_id: str, db: Db, me: Me) -> Item:
    item = db.get(Item, item_id)
    recording = db.get(Recording, item.recording_id) if item else None
    if item and recording and projects.has_member(db, recording.project_id, me):
        return item
    raise _missing("item")


def _job(job_id: str, db: Db, me: Me) -> Job:
    job = db.get(Job, job_id)
    if job and projects.has_member(db, job.project_id, me):
        return job
    raise _missing("job")


def _release(release_id: str, db: Db, me: Me) -> Release:
    release = db.get(Release, release_id)
    if release and projects.has_member(db, release.project_id, me):
        return release
    raise _missing("release")


MyProject = Annotated[Project, Depends(_project)]
MyRecording = Annotated[Recording, Depends(_recording)]
MyItem = Annotated[Item, Depends(_item)]
MyJob = Annotated[Job, Depends(_job)]
MyRelease = Annotated[Release, Depends(_release)]
