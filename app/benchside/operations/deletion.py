"""Deleting a recording for good, as when a participant withdraws. Rows go at once; a job does the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, col, delete, or_, select, update

from benchside.analysis import vqa_sets
from benchside.annotation import interviews
from benchside.core.errors import ConflictError
from benchside.core.wording import counted
from benchside.db.tables import (
    EVALUATION_KINDS,
    UNFINISHED,
    Account,
    Item,
    Job,
    JobKind,
    ModelCall,
    Recording,
    Release,
    ReleasedRecording,
    ReleasedRevision,
    Revision,
    Run,
    Span,
    new_id,
    now,
)
from benchside.evaluation.leaderboard import packed_responses
from benchside.formats.item_metadata import read_item_metadata, write_item_metadata
from benchside.formats.vqa import read_vqa, write_vqa
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.projects import activity
from benchside.questions import findings
from benchside.recordings import media
from benchside.releases import folder
from benchside.releases.archives import unzipped, zipped
from benchside.releases.item_files import METADATA, VQA

_ACROSS_RECORDINGS = (*EVALUATION_KINDS, JobKind.REGENERATE, JobKind.REDRAW)


class EraseOptions(JobOptions):
    """What deleted recordings have left on disk and with providers."""

    kind = JobKind.ERASE

    recording_ids: list[str]
    job_ids: list[str]
    linked: int  # originals that are outside the home, and so not Benchside's to delete


def delete_for_good(db: Session, actor: Account, recording: Recording) -> Job:
    """An experiment's interviews are deleted with it, and so are the items made from an interview."""
    ids = [each.id for each in (recording, *interviews.about(db, recording))]
    shared_jobs = (col(Job.project_id) == recording.project_id) & col(Job.kind).in_(_ACROSS_RECORDINGS)
    its_jobs = col(Job.recording_id).in_(ids)
    related = or_(shared_jobs, its_jobs, col(Job.recording_id) == (recording.interview_of_id or recording.id))
    if busy := db.exec(select(Job).where(related, col(Job.state).in_(UNFINISHED))).first():
        raise ConflictError(f"“{busy.title}” may be using this recording. Wait for it, or cancel it.")
    options = EraseOptions(
        recording_ids=ids,
        job_ids=list(db.exec(select(Job.id).where(its_jobs))),
        linked=sum(file.linked for id_ in ids for file in media.originals(db, id_)),
    )
    from_its_spans = col(Item.span_id).in_(select(Span.id).where(col(Span.recording_id).in_(ids)))
    items = db.exec(select(Item).where(from_its_spans)).all()
    # An interview's items are made by its experiment's jobs, and released with it.
    experiment_ids = {recording.interview_of_id, *(item.recording_id for item in items)} - {None, *ids}
    for id_ in ids:
        for release, part in _released_parts(db, id_):
            _note_withdrawal(release, part.neutral_name, len(read_vqa(unzipped(part.archive)[VQA], VQA)))
            db.delete(part)
    for experiment_id in experiment_ids:
        keys = {item.key for item in items if item.recording_id == experiment_id}
        _remove_interview_from_releases(db, recording, experiment_id, keys)
    # These jobs' replies about other recordings are stored with the items, so only their counts are needed.
    blanked = update(ModelCall).values(reply="", message="", request_hash="")
    experiment_jobs = col(Job.recording_id).in_(experiment_ids)
    db.exec(blanked.where(col(ModelCall.job_id).in_(select(Job.id).where(shared_jobs | experiment_jobs))))
    db.exec(delete(Job).where(experiment_jobs, col(Job.kind) == JobKind.TRIAL))
    for job in db.exec(select(Job).where(shared_jobs)):
        job.title = re.sub(rf"\({re.escape(recording.name)}(?=[,)])", "(a deleted recording", job.title)
    db.exec(delete(Job).where(its_jobs))
    db.exec(delete(Item).where(from_its_spans))
    db.exec(delete(Recording).where(col(Recording.id).in_(ids)))
    for experiment in db.exec(select(Recording).where(col(Recording.id).in_(experiment_ids))).all():
        findings.recheck(db, experiment)  # a contrast set may have lost an item
    for run in db.exec(select(Run).where(Run.project_id == recording.project_id)).all():
        packed_responses.refresh(db, run)
    activity.log(db, actor, recording.project_id, "deleted a recording for good")
    return jobs.add(db, recording.project_id, f"Erase a deleted recording ({new_id()[:4]})", options)


def _released_parts(db: Session, recording_id: str | None) -> Sequence[tuple[Release, ReleasedRecording]]:
    query = select(Release, ReleasedRecording).join(ReleasedRecording)
    return db.exec(query.where(ReleasedRecording.recording_id == recording_id)).all()


def _remove_interview_from_releases(
    db: Session, interview: Recording, experiment_id: str | None, keys: set[str]
) -> None:
    for release, part in _released_parts(db, experiment_id):
        files = unzipped(part.archive)
        items, metadata = read_vqa(files[VQA], VQA), read_item_metadata(files[METADATA], METADATA)
        kept = [each for each in items if each.key not in keys]
        stranded = vqa_sets.broken_keys(kept)  # the rest of a contrast set goes with the item that it lost
        kept = [each for each in kept if each.key not in stranded]
        _remove_from_release(db, release, experiment_id, stranded)
        if files.pop(folder.transcript_path(interview.name), None):
            files.pop(folder.PASSAGES, None)
        elif kept == items:
            continue
        kept_ids = {each.annotation_id for each in kept}
        queries = {name: each for name, each in metadata.interview_queries.items() if name in kept_ids}
        rewritten = {
            VQA: write_vqa(kept),
            METADATA: write_item_metadata(replace(metadata, interview_queries=queries)),
        }
        part.archive = zipped(files | rewritten)
        if not kept:
            db.delete(part)
        _note_withdrawal(release, f"An interview about {part.neutral_name}", len(items) - len(kept))


def _remove_from_release(db: Session, release: Release, recording_id: str | None, keys: set[str]) -> None:
    query = select(ReleasedRevision, Item).select_from(ReleasedRevision).join(Revision).join(Item)
    for row, item in db.exec(
        query.where(ReleasedRevision.release_id == release.id, Item.recording_id == recording_id)
    ).all():
        if item.key in keys:
            db.delete(row)


def _note_withdrawal(release: Release, what: str, items: int) -> None:
    note = f"{what} was withdrawn on {now():%Y-%m-%d}, with {counted(items, 'item')}."
    if not release.withdrawals:
        release.card += "\n## Withdrawn\n\nThe figures and the hash above are from before this.\n\n"
    release.card += f"- {note}\n"
    release.withdrawals = [*release.withdrawals, note]
