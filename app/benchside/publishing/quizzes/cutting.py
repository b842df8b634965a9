"""The job that cuts a quiz's videos. They are those of the release's data set, and are kept with them."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from benchside.db.tables import (
    Item,
    Job,
    JobKind,
    JobState,
    Quiz,
    QuizItem,
    Recording,
    Release,
    Revision,
    now,
)
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.publishing import rows, videos
from benchside.publishing.videos import RecordingVideos
from benchside.releases import service as releases


class QuizOptions(JobOptions):
    kind = JobKind.QUIZ

    quiz_id: str


def videos_of(db: Session, release: Release, revision_ids: Collection[str]) -> list[RecordingVideos]:
    items = releases.items_of(db, release, revision_ids)
    return [videos.of_recording(db, release, video) for _, video in rows.of_items(db, release, items)]


def sample_of(db: Session, quiz: Quiz) -> Collection[str]:
    return db.exec(select(QuizItem.revision_id).filter_by(quiz_id=quiz.id)).all()


def _last_job(db: Session, quiz: Quiz) -> Job | None:
    query = select(Job).filter_by(project_id=quiz.project_id, kind=JobKind.QUIZ)
    newest_first = db.exec(query.order_by(col(Job.created_at).desc()))
    return next((job for job in newest_first.all() if QuizOptions.of(job).quiz_id == quiz.id), None)


def open_job(db: Session, quiz: Quiz) -> Job | None:
    """The job that is under way, or that stopped early and has not been dismissed."""
    job = _last_job(db, quiz)
    return job if job and job.state != JobState.DONE and not job.dismissed else None


def start(db: Session, quiz: Quiz) -> Job:
    """A job that failed or was cancelled is left for the owner to retry or dismiss."""
    if job := open_job(db, quiz):
        return job
    return jobs.add(db, quiz.project_id, "Cut a quiz’s videos", QuizOptions(quiz_id=quiz.id))


def stop(db: Session, quiz: Quiz) -> None:
    if job := _last_job(db, quiz):
        jobs.cancel(db, job)
        job.dismissed = True


def start_again(db: Session, recording: Recording) -> None:
    """Call this when a recording's exclusions change, so that its videos are ready for the next person."""
    asking = select(QuizItem.quiz_id).join(Revision).join(Item).where(Item.recording_id == recording.id)
    query = select(Quiz).join(Release).where(Release.project_id == recording.project_id)
    query = query.where(col(Quiz.id).in_(asking), ~col(Quiz.revoked), Quiz.expires_at > now())
    for quiz in db.exec(query).all():
        if (job := start(db, quiz)).state == JobState.RUNNING:
            jobs.start_over(db, job, "a recording’s excluded stretches changed")
