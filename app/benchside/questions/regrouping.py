"""Turning the drafts that screening could not mend into contrast sets."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE, ClipAnswer
from benchside.analysis.items import STAGE1
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db.tables import (
    IS_CURRENT,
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


def guessable_draft_ids(db: Session, recording_ids: Collection[str]) -> dict[str, str]:
    """Map the ids of the untouched stage1 drafts that a blind model still gets right to their recordings'."""
    guessed = select(Finding.item_id).where(Finding.check == ScreeningTest.BLIND)
    scope = (
        col(Item.recording_id).in_(recording_ids) & (col(Item.group) == STAGE1) & col(Item.id).in_(guessed)
    )
    if not (untouched := questions.untouched_drafts(db, scope)):
        return {}
    has_clip = col(Revision.window_start).is_not(None), col(Revision.window_end).is_not(None)
    found = dict(
        db.exec(select(Item.id, Item.recording_id).join(Revision, IS_CURRENT).where(scope, *has_clip)).all()
    )
    excluded = excluded_items.of_current(db, set(found.values()))
    return {id_: found[id_] for id_ in found if id_ in untouched and id_ not in excluded}


def guessable_drafts(db: Session, recording: Recording) -> list[ItemRevision]:
    """Load a recording's guessable drafts, in the order of their clips."""
    if not (ids := guessable_draft_ids(db, [recording.id])):
        return []
    drafts = (
        each for each in questions.current(db, [recording.id], [ItemState.DRAFT]) if each.item.id in ids
    )
    return sorted(drafts, key=lambda each: each.revision.window_start or 0)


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
