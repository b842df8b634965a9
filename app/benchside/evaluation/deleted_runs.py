"""Deleting a leaderboard's row. Its runs wait in the project's bin, from where they can be restored."""

from collections.abc import Sequence

from sqlmodel import Session, col, select, update

from benchside.core.errors import ConflictError
from benchside.db.tables import EVALUATION_KINDS, UNFINISHED, Account, Job, Run
from benchside.evaluation.leaderboard.pools import RowKey
from benchside.projects import activity, bins


def delete_row(db: Session, actor: Account, project_id: str, task: str, row_id: str) -> None:
    """The row goes whole, whatever the page's filters were. Deleting it again does nothing."""
    bin_id = bins.open_for(db, project_id)
    if not (runs := _runs_of(db, project_id, task, row_id)):
        return
    unfinished = select(Job).where(Job.project_id == project_id, col(Job.state).in_(UNFINISHED))
    for job in db.exec(unfinished.where(col(Job.kind).in_(EVALUATION_KINDS))):
        if any(job.id == run.job_id or run.id in str(job.options) for run in runs):
            raise ConflictError(f"“{job.title}” is still at work on this row. Wait for it, or cancel it.")
    for run in runs:
        run.project_id = bin_id
    # Otherwise asking the same again would go on with the deleted runs.
    its_jobs = update(Job).where(col(Job.id).in_([run.job_id for run in runs]))
    db.exec(its_jobs.values(can_retry=False, dismissed=True))
    activity.log(db, actor, project_id, "deleted the runs of", runs[0].model)


def restore_row(db: Session, actor: Account, project_id: str, task: str, row_id: str) -> None:
    if runs := _runs_of(db, bins.open_for(db, project_id), task, row_id):
        for run in runs:
            run.project_id = project_id
        activity.log(db, actor, project_id, "restored the runs of", runs[0].model)


def rows(db: Session, project_id: str, task: str) -> dict[str, Run]:
    """One run of each deleted row, by the row's id."""
    return {RowKey.of(run).id: run for run in _runs(db, bins.id_of(project_id), task)}


def _runs_of(db: Session, project_id: str, task: str, row_id: str) -> list[Run]:
    return [run for run in _runs(db, project_id, task) if RowKey.of(run).id == row_id]


def _runs(db: Session, project_id: str, task: str) -> Sequence[Run]:
    query = select(Run).where(Run.project_id == project_id, Run.task == task)
    return db.exec(query.order_by(col(Run.created_at))).all()
