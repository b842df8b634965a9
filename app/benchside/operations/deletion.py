"""Deleting a recording for good, as when a participant withdraws. Rows go at once; a job does the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, col, delete, or_, select, update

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
from benchside.recordings import media
from benchside.releases import folder
from benchside.releases.archives import unzipped, zipped
from benchside.releases.item_files import METADATA, VQA

_ACROSS_RECORDINGS = (*EVALUATION_KINDS, JobKind.REWRITE, JobKind.REDRAW)


class EraseOptions(JobOptions):
    """What deleted recordings have left on disk and with providers."""

    kind = JobKind.ERASE

    recording_ids: list[str]
    job_ids: list[str]
    linked: int  # originals that are outside the home, and so not Benchside's to delete


def delete_for_good(db: Session, actor: Account, recording: Recording) -> Job:
    """An experiment takes its interviews along, and an interview the items that were made from it."""
    ids = [each.id for each in (recording, *interviews.about(db, recording))]
    shared = (col(Job.project_id) == recording.project_id) & col(Job.kind).in_(_ACROSS_RECORDINGS)
    own = col(Job.recording_id).in_(ids)
    touching = or_(shared, own, col(Job.recording_id) == (recording.interview_of_id or recording.id))
    if busy := db.exec(select(Job).where(touching, col(Job.state).in_(UNFINISHED))).first():
        raise ConflictError(f"“{busy.title}” may be using this recording. Wait for it, or cancel it.")
    erasure = EraseOptions(
        recording_ids=ids,
        job_ids=list(db.exec(select(Job.id).where(own))),
        linked=sum(file.linked for id_ in ids for file in media.originals(db, id_)),
    )
    from_its_spans = col(Item.span_id).in_(select(Span.id).where(col(Span.recording_id).in_(ids)))
    items = db.exec(select(Item).where(from_its_spans)).all()
    # An interview's items are made by its experiment's jobs, and released with it.
    hosts = {recording.interview_of_id, *(item.recording_id for item in items)} - {None, *ids}
    for id_ in ids:
        _drop_from_releases(db, id_)
    for host in hosts:
        _trim_releases(db, recording, host, {item.key for item in items if item.recording_id == host})
    # Their replies to other recordings' items are kept with those items, so only the counts are needed here.
    blanked = update(ModelCall).values(reply="", message="", request_hash="")
    of_hosts = col(Job.recording_id).in_(hosts)
    db.exec(blanked.where(col(ModelCall.job_id).in_(select(Job.id).where(shared | of_hosts))))
    db.exec(delete(Job).where(of_hosts, col(Job.kind) == JobKind.TRIAL))
    for job in db.exec(select(Job).where(shared)):
        job.title = re.sub(rf"\({re.escape(recording.name)}(?=[,)])", "(a deleted recording", job.title)
    db.exec(delete(Job).where(own))
    db.exec(delete(Item).where(from_its_spans))
    db.exec(delete(Recording).where(col(Recording.id).in_(ids)))
    for run in db.exec(select(Run).where(Run.project_id == recording.project_id)).all():
        packed_responses.refresh(db, run)
    activity.log(db, actor, recording.project_id, "deleted a recording for good")
    return jobs.add(db, recording.project_id, f"Erase a deleted recording ({new_id()[:4]})", erasure)


def _parts(db: Session, recording_id: str | None) -> Sequence[tuple[Release, ReleasedRecording]]:
    query = select(Release, ReleasedRecording).join(ReleasedRecording)
    return db.exec(query.where(ReleasedRecording.recording_id == recording_id)).all()


def _drop_from_releases(db: Session, recording_id: str) -> None:
    for release, part in _parts(db, recording_id):
        _mark(release, part.neutral_name, len(read_vqa(unzipped(part.archive)[VQA], VQA)))
        db.delete(part)


def _trim_releases(db: Session, interview: Recording, host_id: str | None, keys: set[str]) -> None:
    for release, part in _parts(db, host_id):
        files = unzipped(part.archive)
        items, metadata = read_vqa(files[VQA], VQA), read_item_metadata(files[METADATA], METADATA)
        kept = [each for each in items if each.key not in keys]
        if files.pop(folder.transcript_path(interview.name), None):
            files.pop(folder.PASSAGES, None)
        elif kept == items:
            continue
        asked = {each.annotation_id for each in kept}
        queries = {name: each for name, each in metadata.interview_queries.items() if name in asked}
        rest = {
            VQA: write_vqa(kept),
            METADATA: write_item_metadata(replace(metadata, interview_queries=queries)),
        }
        part.archive = zipped(files | rest)
        if not kept:
            db.delete(part)
        _mark(release, f"An interview about {part.neutral_name}", len(items) - len(kept))


def _mark(release: Release, what: str, items: int) -> None:
    marker = f"{what} was withdrawn on {now():%Y-%m-%d}, with {counted(items, 'item')}."
    if not release.withdrawals:
        release.card += "\n## Withdrawn\n\nThe figures and the hash above are from before this.\n\n"
    release.card += f"- {marker}\n"
    release.withdrawals = [*release.withdrawals, marker]
