"""Deleting a recording for good, as when a participant withdraws. It is hidden at once; a job erases it."""

import re
from collections.abc import Collection, Sequence

from sqlmodel import Session, col, delete, select

from benchside.annotation import interviews
from benchside.annotation.suggestions import step as suggesting
from benchside.core.errors import ConflictError, NotFoundError
from benchside.db.tables import (
    EVALUATION_KINDS,
    Account,
    Item,
    Job,
    JobKind,
    JobState,
    Recording,
    ReleasedRevision,
    Revision,
    Screening,
    ScreeningTest,
    Span,
    new_id,
)
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.operations import withdrawals
from benchside.projects import activity, bins
from benchside.questions import findings
from benchside.recordings import fingerprints, media, tracks
from benchside.releases import service as releases

_ACROSS_RECORDINGS = (*EVALUATION_KINDS, JobKind.REGENERATE, JobKind.REDRAW, JobKind.EXPORT, JobKind.QUIZ)
_DELETED = "a recording was deleted"


class EraseOptions(JobOptions):
    """What deleted recordings have left in the databases, on disk and with providers."""

    kind = JobKind.ERASE

    recording_ids: list[str]
    job_ids: list[str]
    linked: int  # originals that are outside the home, and so not Benchside's to delete
    shared_job_ids: Sequence[str] = ()  # these worked on other recordings too, so only their replies go


def delete_for_good(db: Session, actor: Account, recording: Recording) -> Job:
    """An experiment's interviews are deleted with it, and so are the items made from an interview."""
    project_id, recordings = recording.project_id, [recording, *interviews.about(db, recording)]
    ids = [each.id for each in recordings]
    files = [file for id_ in ids for file in tracks.all_originals(db, id_)]
    items = _items_elsewhere(db, ids)
    experiment_ids = {
        id_ for id_ in (recording.interview_of_id, *(each.recording_id for each in items)) if id_
    }
    known_releases = {each.id for each in releases.of_project(db, project_id)}
    released = withdrawals.find(db, recordings, experiment_ids)

    bin_id = bins.open_for(db, project_id)  # Others' saves wait from here on, so the slow reading is above.
    db.refresh(recording)
    if recording.project_id != project_id:
        raise NotFoundError("This recording has been deleted already.")
    if any(each.id not in known_releases for each in releases.of_project(db, project_id)):
        released = withdrawals.find(db, recordings, experiment_ids)  # One was frozen meanwhile.
    names = {name for each in recordings for name in each.names}
    own_jobs, shared_jobs = _jobs_of(db, project_id, ids, experiment_ids, names, files)
    for job in (*own_jobs, *shared_jobs):
        _stop_or_refuse(db, job)
    suggesting.start_over(db, project_id, _DELETED)
    withdrawals.withdraw(db, released, ids, items)
    for job in shared_jobs:
        _remove_mentions(job, names)
    for job in own_jobs:
        job.project_id = bin_id
    for each in recordings:
        each.project_id, each.name, each.interview_of_id = bin_id, each.id, None
    _take_from_experiments(db, items, recording)
    activity.log(db, actor, project_id, "deleted a recording for good")
    options = EraseOptions(
        recording_ids=ids,
        job_ids=[job.id for job in own_jobs],
        shared_job_ids=[job.id for job in shared_jobs],
        linked=sum(file.linked for file in files),
    )
    return jobs.add(db, project_id, f"Erase a deleted recording ({new_id()[:4]})", options)


def with_interviews(db: Session, recordings: Sequence[Recording]) -> list[Recording]:
    """All the recordings that go when these are deleted."""
    ids = [each.id for each in recordings]
    query = select(Recording).where(col(Recording.id).in_(ids) | col(Recording.interview_of_id).in_(ids))
    return list(db.exec(query.order_by(col(Recording.name))))


def delete_all_for_good(db: Session, actor: Account, recordings: Sequence[Recording]) -> None:
    ids = {each.id for each in recordings}
    for recording in [each for each in recordings if each.interview_of_id not in ids]:
        delete_for_good(db, actor, recording)


def _stop_or_refuse(db: Session, job: Job) -> None:
    """An export loses little by stopping, and must not go on to publish the recording."""
    if job.kind == JobKind.EXPORT:
        jobs.finish(db, job.id, job.attempt, JobState.CANCELLED, f"Stopped, because {_DELETED}.")
    elif job.kind == JobKind.QUIZ:
        jobs.start_over(db, job, _DELETED)
    elif job.unfinished:
        raise ConflictError(f"“{job.title}” may be using this recording. Wait for it, or cancel it.")


def _items_elsewhere(db: Session, ids: Collection[str]) -> Sequence[Item]:
    query = select(Item).join(Span).where(col(Span.recording_id).in_(ids), col(Item.recording_id).not_in(ids))
    return db.exec(query).all()


def _jobs_of(
    db: Session,
    project_id: str,
    ids: Collection[str],
    experiment_ids: Collection[str],
    names: Collection[str],
    files: Sequence[media.Original],
) -> tuple[list[Job], list[Job]]:
    """The jobs that go with the recordings, and those that may have worked on others as well."""
    own, shared = [], []
    for job in db.exec(select(Job).where(Job.project_id == project_id)):
        of_experiment = job.recording_id in experiment_ids
        if (
            job.recording_id in ids
            or (of_experiment and job.kind == JobKind.TRIAL)
            or _is_failed_upload(job, names, files)
        ):
            own.append(job)
        elif of_experiment or job.kind in _ACROSS_RECORDINGS:
            shared.append(job)
    return own, shared


def _is_failed_upload(job: Job, names: Collection[str], files: Sequence[media.Original]) -> bool:
    """Files that never became a recording count as this one's if they have its name or its content."""
    if job.kind != JobKind.PREPARE or job.recording_id:
        return False
    upload = media.PrepareOptions.of(job)
    return upload.name in names or any(
        new.name == old.name or fingerprints.are_alike(new.fingerprint, old.fingerprint)
        for each in (upload, *upload.tracks)
        for new in each.files
        for old in files
    )


def _remove_mentions(job: Job, names: Collection[str]) -> None:
    any_name = "|".join(map(re.escape, names))
    job.title = re.sub(rf"\(({any_name})(?=[,)])", "(a deleted recording", job.title)
    if re.search(rf"(?<!\w)({any_name})(?![^\W_])", job.message):
        job.message = "Its message named a recording that has been deleted."
    if job.options.get("note"):  # a reviewer's instruction, which may quote an item
        job.options = job.options | {"note": ""}


def _take_from_experiments(db: Session, items: Sequence[Item], holder: Recording) -> None:
    """Move an interview's items to a deleted recording, to be erased with it."""
    experiment_ids = {item.recording_id for item in items}
    revisions = select(Revision.id).where(col(Revision.item_id).in_([item.id for item in items]))
    db.exec(delete(ReleasedRevision).where(col(ReleasedRevision.revision_id).in_(revisions)))
    for item in items:
        item.recording_id, item.annotation_id = holder.id, item.id
    # The result of comparing two items may quote the one that is deleted.
    others = select(Revision.id).join(Item).where(col(Item.recording_id).in_(experiment_ids))
    db.exec(
        delete(Screening).where(
            col(Screening.revision_id).in_(others),
            col(Screening.test) == ScreeningTest.REPEAT,
            col(Screening.failed),
        )
    )
    for id_ in experiment_ids:
        findings.recheck(db, db.get_one(Recording, id_))  # a contrast set may have lost an item
