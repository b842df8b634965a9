"""A command makes a project before it knows that it can go on. If it is refused, the project is removed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, event
from sqlmodel import col, delete, select

from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder, clear_incoming
from benchside.db import transaction
from benchside.db.tables import UNFINISHED, Job, JobKind, JobState, Project, Recording

_JOBS = select(Job.id).where(Job.project_id == Project.id)
_RECORDINGS = select(Recording.id).where(Recording.project_id == Project.id)
# What was imported before the refusal has been reported as added, and stays.
HAS_RECORDINGS = _RECORDINGS.exists() | _JOBS.where(col(Job.state).in_(UNFINISHED)).exists()
# A run that began, or a video that could not be prepared, is for the same command to go on with.
HAS_WORK_TO_RESUME = _JOBS.where((col(Job.kind) != JobKind.PREPARE) | (Job.state != JobState.DONE)).exists()


@contextmanager
def remove_new_projects_on_error(unless: ColumnElement[bool]) -> Iterator[None]:
    """Only this process's projects count, since other people may be making theirs meanwhile."""
    made: list[str] = []

    def note(_mapper: object, _connection: object, project: Project) -> None:
        made.append(project.id)

    event.listen(Project, "after_insert", note)
    try:
        yield
    except BenchsideError:
        for project_id in made:
            _remove(project_id, unless)
        raise
    finally:
        event.remove(Project, "after_insert", note)


def _remove(project_id: str, unless: ColumnElement[bool]) -> None:
    with transaction() as db:
        recording_ids = db.exec(select(Recording.id).filter_by(project_id=project_id)).all()
        job_ids = db.exec(select(Job.id).filter_by(project_id=project_id)).all()
        if not db.exec(delete(Project).where(col(Project.id) == project_id, ~unless)).rowcount:
            return
    for job_id in job_ids:
        clear_incoming(job_id)
    for recording_id in recording_ids:
        shutil.rmtree(MediaFolder.of(recording_id).path, ignore_errors=True)
