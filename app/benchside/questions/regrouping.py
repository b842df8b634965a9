"""Turning the drafts that screening could not mend into contrast sets."""

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE, ClipAnswer
from benchside.analysis.items import STAGE1
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db.tables import (
    Account,
    Finding,
    Item,
    ItemState,
    Job,
    JobKind,
    Recording,
    Revision,
    ScreeningTest,
)
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity
from benchside.prompts import contrast as prompts
from benchside.prompts.request import Request
from benchside.questions import excluded_items, writer_context
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision

DATA_SENT = "the guessable drafts’ questions and answers, and the timeline"


class RegroupOptions(ModelJobOptions):
    kind = JobKind.REGROUP


def guessable_drafts(db: Session, recording: Recording) -> list[ItemRevision]:
    """List the untouched stage1 drafts that a blind model still gets right, in the order of their clips."""
    guessed = select(Finding.item_id).where(Finding.check == ScreeningTest.BLIND)
    scope = (col(Item.recording_id) == recording.id) & (col(Item.group) == STAGE1) & col(Item.id).in_(guessed)
    if not (ids := questions.untouched_drafts(db, scope)):
        return []
    drafts = excluded_items.outside(db, questions.current(db, [recording.id], [ItemState.DRAFT]))
    with_clips = (each for each in drafts if each.item.id in ids and each.revision.window)
    return sorted(with_clips, key=lambda each: each.revision.window_start or 0)


def clip_answer(revision: Revision) -> ClipAnswer:
    assert revision.window
    return ClipAnswer(revision.window, revision.cue or revision.question, revision.answer)


def start(db: Session, actor: Account, recording: Recording, model: ModelName) -> Job:
    if len(guessable_drafts(db, recording)) < SET_SIZE:
        raise InputError(
            f"A contrast set takes three guessable, untouched drafts, and {recording.name} has fewer."
        )
    activity.log_on_recording(db, actor, recording, "regrouped guessable drafts")
    title = f"Regroup the guessable drafts of {recording.name}"
    return jobs.add_for_recording(db, recording, title, RegroupOptions(model=str(model)))


def planned_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    clips = [clip_answer(revision) for _, revision in guessable_drafts(db, recording)]
    return prompts.pool_requests(writer_context.of_recording(db, recording, model), clips)
