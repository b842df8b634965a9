"""How a release is split for publishing. The job of its last export keeps the choice."""

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from benchside.db.tables import Job, JobKind, Release, ReleasedRecording
from benchside.jobs.options import JobOptions


class Splits(BaseModel):
    """Recordings that are not in the dev split are in the test split. Only its answers can be hidden."""

    dev: list[str] = Field(default_factory=list)  # recording ids
    hide_answers: bool = False


class ExportOptions(JobOptions):
    kind = JobKind.EXPORT

    release_id: str
    splits: Splits  # The videos do not depend on these. They are kept as the owner's last choice.


def jobs_of(db: Session, release: Release, project_id: str) -> list[Job]:
    """The latest comes first."""
    query = select(Job).filter_by(project_id=project_id, kind=JobKind.EXPORT)
    newest_first = db.exec(query.order_by(col(Job.created_at).desc()))
    return [job for job in newest_first if ExportOptions.of(job).release_id == release.id]


def last_splits(db: Session, release: Release) -> Splits:
    """Whoever hid the answers once must not publish them by forgetting to choose again."""
    earlier = jobs_of(db, release, release.project_id)
    splits = ExportOptions.of(earlier[0]).splits if earlier else Splits()
    held = db.exec(select(ReleasedRecording.recording_id).filter_by(release_id=release.id)).all()
    splits.dev = [each for each in splits.dev if each in held]
    return splits
