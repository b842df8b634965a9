from collections import Counter

from dbos import DBOS
from sqlmodel import Session

from benchside.analysis.items import STAGES
from benchside.db import fetch, transaction
from benchside.errors import BenchsideError
from benchside.prompts.context import Setting
from benchside.questions import briefing, keeping, slots, writing
from benchside.questions.models import ItemState
from benchside.questions.slots import Slot, Status
from benchside.recordings.models import Recording
from benchside.wording import counted, given
from benchside_workers.calls.caller import Caller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError
from benchside_workers.writing.posing import Ask, DeclinedError, asking, pose
from benchside_workers.writing.writer import Writer

Place = tuple[str, str]  # a span's id and a stage

WRITTEN, DECLINED, OVERTAKEN = "written", "declined", "overtaken"


def run(attempt: Attempt) -> str:
    return _write(attempt, _choose_spans(attempt))


@DBOS.step()
def _choose_spans(attempt: Attempt) -> list[Place]:
    job = attempt.job()
    with transaction() as db:
        wanted = writing.wanted(db, fetch(db, Recording, job.recording_id), writing.Writing(**job.options))
    # Stage by stage, so that the built-in model reads each stage's instructions once.
    return [(slot.span.id, stage) for stage in STAGES for slot in wanted if slot.stage == stage]


@DBOS.step()
def _write(attempt: Attempt, places: list[Place]) -> str:
    job = attempt.job()
    options = writing.Writing(**job.options)
    caller, writer = Caller(attempt, options.model), Writer(job.project_id, options.model)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        bases = {(slot.span.id, slot.stage): slot.basis for slot in slots.of(db, recording, options.span_id)}
        at_first = briefing.setting_of(db, recording, writer.model)
    outcomes = []

    def write(place: Place) -> None:
        with transaction() as db:
            # Since the job began, the span may have got its item, or been changed, deleted or relabelled.
            now = fetch(db, Recording, recording.id)
            slot = slots.find(db, now, *place)
            if slot is None or not options.wants(slot):
                return
            as_before = slot.basis == bases.get(place) and now.intro_seconds == recording.intro_seconds
            setting = at_first if as_before else briefing.setting_of(db, now, writer.model)
        outcomes.append(_fill(writer, asking(caller, ":".join(place)), setting, now, slot))

    total = counted(len(places), "question")
    if failures := caller.each(places, write, f"Writing {total}"):
        raise BenchsideError(f"{len(failures)} of {total} failed. {failures[0]}")
    tally = Counter(outcomes)
    sentences = given(
        f"Wrote {counted(tally[WRITTEN], 'question')}.",
        tally[DECLINED] and f"The writer declined {tally[DECLINED]:,}.",
        tally[OVERTAKEN] and f"Left {tally[OVERTAKEN]:,} that changed meanwhile.",
    )
    return " ".join(sentences)


def _fill(writer: Writer, ask: Ask, setting: Setting, recording: Recording, slot: Slot) -> str:
    item = slot.written.item if slot.written else keeping.new_item(recording, slot)
    with transaction() as db:
        remark = briefing.remark_of(db, recording, slot.span, slot.stage)
    try:
        posed = pose(ask, setting, remark)
        question = keeping.unanswered(item, posed, remark.quote)
        proposals = writer.propose(ask, setting, remark, posed, question)
    except (DeclinedError, CallError) as error:
        declined = isinstance(error, DeclinedError)
        with writer.turn(recording.id) as (db, _):
            keeping.note_setback(db, slot, str(error), str(writer.model), declined=declined)
        if not declined:
            raise
        return DECLINED

    with writer.turn(recording.id) as (db, recording):
        if (now := _claim(db, recording, slot)) is None:
            return OVERTAKEN
        fields = keeping.wording_of(db, recording, now, posed)
        if now.written:
            item = now.written.item
            fields["reason"] = f"Rewritten by {writer.model}, because its span changed."
        writer.sign(item, setting, remark)
        writer.keep(db, item, question, proposals, fields)
    return WRITTEN


def _claim(db: Session, recording: Recording, slot: Slot) -> Slot | None:
    """The slot as it is now, unless a person or another job has changed its span or its item."""
    if slot.written and not keeping.hold(db, slot.written.item, slot.written.item.version, ItemState.DRAFT):
        return None
    now = slots.find(db, recording, slot.span.id, slot.stage)
    if now is None or (now.basis, bool(now.written)) != (slot.basis, bool(slot.written)):
        return None
    return now if now.due or now.status == Status.DECLINED else None
