from collections import Counter

from dbos import DBOS
from sqlmodel import Session

from benchside.analysis.items import STAGES
from benchside.core.errors import BenchsideError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import ItemState, Recording
from benchside.prompts.context import WriterContext
from benchside.questions import generation, item_store, slots, writer_context
from benchside.questions.slots import ItemSlot, SlotStatus
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError
from benchside_workers.writing.questions import Ask, DeclinedError, calls_for, draft_question
from benchside_workers.writing.writer import ItemWriter

Place = tuple[str, str]  # a span's id and a stage

WRITTEN, DECLINED, OVERTAKEN = "written", "declined", "overtaken"


def run(attempt: Attempt) -> str:
    return _write(attempt, _choose_spans(attempt))


@DBOS.step()
def _choose_spans(attempt: Attempt) -> list[Place]:
    job = attempt.job()
    with transaction() as db:
        wanted = generation.wanted_slots(
            db, fetch(db, Recording, job.recording_id), generation.GenerateOptions(**job.options)
        )
    # Stage by stage, so that the built-in model reads each stage's instructions once.
    return [(slot.span.id, stage) for stage in STAGES for slot in wanted if slot.stage == stage]


@DBOS.step()
def _write(attempt: Attempt, places: list[Place]) -> str:
    job = attempt.job()
    options = generation.GenerateOptions(**job.options)
    caller, writer = ModelCaller(attempt, options.model), ItemWriter(job.project_id, options.model)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        bases = {
            (slot.span.id, slot.stage): slot.basis
            for slot in slots.of_recording(db, recording, options.span_id)
        }
        at_first = writer_context.of_recording(db, recording, writer.model)
    outcomes = []

    def write(place: Place) -> None:
        with transaction() as db:
            # Since the job began, the span may have got its item, or been changed, deleted or relabelled.
            now = fetch(db, Recording, recording.id)
            slot = slots.find(db, now, *place)
            if slot is None or not options.wants(slot):
                return
            as_before = slot.basis == bases.get(place) and now.intro_seconds == recording.intro_seconds
            setting = at_first if as_before else writer_context.of_recording(db, now, writer.model)
        outcomes.append(_fill(writer, calls_for(caller, ":".join(place)), setting, now, slot))

    total = counted(len(places), "question")
    if failures := caller.each(places, write, f"Writing {total}"):
        raise BenchsideError(f"{len(failures)} of {total} failed. {failures[0]}")
    tally = Counter(outcomes)
    sentences = applicable(
        f"Wrote {counted(tally[WRITTEN], 'question')}.",
        tally[DECLINED] and f"The writer declined {tally[DECLINED]:,}.",
        tally[OVERTAKEN] and f"Left {tally[OVERTAKEN]:,} that changed meanwhile.",
    )
    return " ".join(sentences)


def _fill(writer: ItemWriter, ask: Ask, setting: WriterContext, recording: Recording, slot: ItemSlot) -> str:
    item = slot.written.item if slot.written else item_store.new_item(recording, slot)
    with transaction() as db:
        remark = writer_context.source_of(db, recording, slot.span, slot.stage)
    try:
        posed = draft_question(ask, setting, remark)
        question = item_store.without_distractors(item, posed, remark.quote)
        proposals = writer.propose(ask, setting, remark, posed, question)
    except (DeclinedError, CallError) as error:
        declined = isinstance(error, DeclinedError)
        with writer.turn(recording.id) as (db, _):
            item_store.record_failure(db, slot, str(error), str(writer.model), declined=declined)
        if not declined:
            raise
        return DECLINED

    with writer.turn(recording.id) as (db, recording):
        if (now := _claim(db, recording, slot)) is None:
            return OVERTAKEN
        fields = item_store.fields_from_draft(db, recording, now, posed)
        if now.written:
            item = now.written.item
            fields["reason"] = f"Rewritten by {writer.model}, because its span changed."
        writer.sign(item, setting, remark)
        writer.keep(db, item, question, proposals, fields)
    return WRITTEN


def _claim(db: Session, recording: Recording, slot: ItemSlot) -> ItemSlot | None:
    """The slot as it is now, unless a person or another job has changed its span or its item."""
    if slot.written and not item_store.lock_if_unchanged(
        db, slot.written.item, slot.written.item.version, ItemState.DRAFT
    ):
        return None
    now = slots.find(db, recording, slot.span.id, slot.stage)
    if now is None or (now.basis, bool(now.written)) != (slot.basis, bool(slot.written)):
        return None
    return now if now.due or now.status == SlotStatus.DECLINED else None
