"""Marking a stretch as excluded or taking that away, with what follows for items and for jobs under way."""

from typing import Any

from sqlmodel import Session, col, select

from benchside.annotation import interviews
from benchside.annotation.suggestions import step as suggesting
from benchside.db import fetch
from benchside.db.tables import UNFINISHED, Account, Exclusion, Job, JobKind, Recording
from benchside.evaluation.plans import EvaluationPlan
from benchside.jobs import service as jobs
from benchside.publishing.quizzes import cutting
from benchside.questions import excluded_items, findings
from benchside.recordings import exclusions, views
from benchside.recordings.locks import lock_recording

_READING_TEXT = (
    JobKind.SCENES,
    JobKind.STATES,
    JobKind.TIMELINE,
    JobKind.QUESTIONS,
    JobKind.REGENERATE,
    JobKind.SCREEN,
    JobKind.REGROUP,
    JobKind.TRIAL,
    JobKind.REDRAW,
    JobKind.EVALUATE,
    JobKind.JUDGE,
)


def mark(db: Session, actor: Account, recording: Recording, start: str, end: str, note: str) -> Exclusion:
    known = {each.id for each in exclusions.of_recording(db, recording.id)}
    exclusion = exclusions.add(db, actor, recording, start, end, note)
    if exclusion.id not in known:
        _check_items(db, recording)
        views.discard_outdated(db, views.of(db, recording))
        why = "a stretch of a recording was excluded meanwhile"
        for job in _jobs_reading(db, recording):
            jobs.start_over(db, job, why)
        suggesting.start_over(db, recording.project_id, why)
        cutting.start_again(db, recording)
    return exclusion


def unmark(db: Session, actor: Account, recording: Recording, exclusion_id: str) -> Exclusion | None:
    if removed := exclusions.remove(db, actor, recording, exclusion_id):
        _check_items(db, recording)
        cutting.start_again(db, recording)
    return removed


def summary(db: Session, recording: Recording) -> dict[str, Any]:
    """The recording's stretches, and what they mean for its items."""
    stretches, ids = exclusions.of_recording(db, recording.id), [recording.interview_of_id or recording.id]
    touching = excluded_items.of_current(db, ids) if stretches else {}
    earlier = excluded_items.written_earlier(db, [recording.id]).difference(touching) if stretches else ()
    return {
        "stretches": stretches,
        "items_left_out": excluded_items.left_out_message(len(touching)),
        "written_earlier": excluded_items.written_earlier_message(len(earlier)),
    }


def _check_items(db: Session, recording: Recording) -> None:
    """An interview's items belong to its experiment."""
    experiment = fetch(db, Recording, recording.interview_of_id or recording.id)
    if experiment is not recording:
        lock_recording(db, experiment)
    findings.recheck(db, experiment)


def _jobs_reading(db: Session, recording: Recording) -> list[Job]:
    ids = {recording.id, recording.interview_of_id, *(each.id for each in interviews.about(db, recording))}
    query = select(Job).where(Job.project_id == recording.project_id, col(Job.state).in_(UNFINISHED))

    def reads(job: Job) -> bool:
        if job.kind == JobKind.EVALUATE:
            return not ids.isdisjoint(EvaluationPlan.of(job).recording_ids)
        return job.recording_id is None or job.recording_id in ids

    return list(filter(reads, db.exec(query.where(col(Job.kind).in_(_READING_TEXT)))))
