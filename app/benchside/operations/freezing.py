"""Freezing from a page. A small release is made at once, and a large one by a job."""

from collections.abc import Callable, Sequence

from sqlmodel import Session

from benchside.db import fetch
from benchside.db.tables import Account, ItemState, Job, JobKind, Project, Release, new_id
from benchside.evaluation import hard_items
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.releases import service as releases

MAX_AT_ONCE = 500  # accepted items, which take under a second


class FreezeOptions(JobOptions):
    kind = JobKind.FREEZE

    name: str
    hard_by: str
    author_id: str
    field_names: tuple[str, ...] = ()


def start(
    db: Session, actor: Account, project: Project, name: str, hard_by: str, field_names: Sequence[str]
) -> None:
    options = options_for(db, actor, project, name, hard_by, field_names)
    if questions.counts_by_state(db, project.id)[ItemState.ACCEPTED] <= MAX_AT_ONCE:
        freeze(db, project.id, options, new_id(), lambda _message, _fraction: None)
    else:
        queue(db, project, options)


def options_for(
    db: Session, actor: Account, project: Project, name: str, hard_by: str, field_names: Sequence[str]
) -> FreezeOptions:
    name = releases.unused_name(db, project.id, name)
    return FreezeOptions(name=name, hard_by=hard_by, author_id=actor.id, field_names=tuple(field_names))


def queue(db: Session, project: Project, options: FreezeOptions) -> Job:
    """The release will have the job's id."""
    return jobs.add(db, project.id, f"Freeze {options.name}", options)


def freeze(
    db: Session,
    project_id: str,
    options: FreezeOptions,
    release_id: str,
    report_progress: Callable[[str, float | None], None],
) -> None:
    """This can be repeated, and makes the release with this id once."""
    if db.get(Release, release_id):
        return
    everything = recordings.Selection(fetch(db, Project, project_id), recordings.of_project(db, project_id))
    hard = hard_items.subset(db, project_id, options.hard_by) if options.hard_by else None
    author = db.get(Account, options.author_id)
    releases.freeze(
        db,
        author,
        everything,
        options.name,
        hard=hard,
        field_names=options.field_names,
        release_id=release_id,
        report_progress=report_progress,
    )
