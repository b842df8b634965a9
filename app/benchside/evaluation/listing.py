"""A project's runs and their responses, for a script that reads them a page at a time."""

from collections.abc import Collection, Sequence

from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.db.tables import ModelResponse, Recording, Revision, Run
from benchside.questions import excluded_items


def runs(project_id: str, release_id: str | None) -> SelectOfScalar[Run]:
    query = select(Run).where(Run.project_id == project_id)
    query = query.where(Run.release_id == release_id) if release_id else query
    return query.order_by(col(Run.created_at), col(Run.id))


def progress(db: Session, run_ids: Collection[str]) -> dict[str, tuple[int, int]]:
    """How many questions each run has, and how many of them have a reply."""
    counts = select(ModelResponse.run_id, func.count(), func.count(col(ModelResponse.reply)))
    counts = counts.where(col(ModelResponse.run_id).in_(run_ids)).group_by(ModelResponse.run_id)
    found = {run_id: (questions, replies) for run_id, questions, replies in db.exec(counts)}
    return dict.fromkeys(run_ids, (0, 0)) | found


def responses(db: Session, run: Run) -> SelectOfScalar[ModelResponse]:
    """Those to items that touch an excluded stretch are left out, as in a result file."""
    recording_ids = db.exec(select(Recording.id).where(Recording.project_id == run.project_id)).all()
    excluded = excluded_items.reasons(db, recording_ids)
    query = select(ModelResponse).where(ModelResponse.run_id == run.id)
    query = query.where(col(ModelResponse.revision_id).not_in(excluded))
    return query.order_by(col(ModelResponse.revision_id), col(ModelResponse.rotation))


def revisions_of(db: Session, among: Sequence[ModelResponse]) -> dict[str, Revision]:
    query = select(Revision).where(col(Revision.id).in_({each.revision_id for each in among}))
    return {each.id: each for each in db.exec(query)}
