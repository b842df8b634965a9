"""A whole item that a person writes from a span."""

from dataclasses import replace

from pydantic import BaseModel
from sqlmodel import Session

from benchside.accounts.models import Account
from benchside.analysis.items import STAGE2, TIMED_STAGES, Period
from benchside.analysis.options import all_differ
from benchside.errors import ConflictError, InputError, NotFoundError
from benchside.prompts.context import Posed
from benchside.prompts.questions import read_time
from benchside.questions import checking, keeping, slots
from benchside.questions.models import Candidate, Item, Source
from benchside.questions.slots import Slot, Status
from benchside.recordings.models import Recording
from benchside.recordings.turns import take_turn
from benchside.wording import clock, optional, required

MAX_TEXT = 2000


class Authored(BaseModel):
    """For a timed stage, `answer` is a time and the distractors are drawn."""

    question: str = ""
    answer: str = ""
    distractors: list[str] = []
    current_point: str = ""
    cue: str = ""
    rationale: str = ""


def slot_at(db: Session, recording: Recording, span_id: str, stage: str) -> Slot:
    if slot := slots.find(db, recording, span_id, stage):
        return slot
    raise NotFoundError(f"{recording.name} has no such span, or it has been deleted.")


def write(
    db: Session, recording: Recording, span_id: str, stage: str, typed: Authored, author: Account
) -> Item:
    posed = Posed(
        required(typed.question, "The question", MAX_TEXT),
        required(typed.answer, "The answer", MAX_TEXT),
        optional(typed.rationale, "The rationale", MAX_TEXT),
        cue=optional(typed.cue, "The cue", MAX_TEXT),
    )
    # Reading the whole project's balance takes a moment, for which other writers need not wait.
    chooser = checking.chooser_for(db, recording.project_id) if stage in TIMED_STAGES else None
    take_turn(db, recording)
    slot = slot_at(db, recording, span_id, stage)
    if slot.written or slot.status == Status.TAKEN:
        raise ConflictError(f"This span has got a {stage} item meanwhile. Copy your text, then reload.")
    item = keeping.new_item(recording, slot)
    if chooser:
        posed = _timed(posed, typed, stage, recording)
        question = keeping.unanswered(item, posed, slot.span.quote)
        options, candidates = keeping.choose(chooser, question, keeping.Proposals(), None)
    else:
        wrong = _distractors(posed, typed)
        options = {"answer": posed.answer, "distractors": wrong}
        candidates = [Candidate(item_id=item.id, source=Source.PERSON, text=text) for text in wrong]
    fields = keeping.wording_of(db, recording, slot, posed) | options
    keeping.store(db, recording, item, fields, candidates, author.id)
    return item


def _distractors(posed: Posed, typed: Authored) -> list[str]:
    wrong = [required(text, "A distractor", MAX_TEXT) for text in typed.distractors if text.strip()]
    if len(wrong) != 2:
        raise InputError("Give two distractors. You can have a model redraw them in Review.")
    if not all_differ([posed.answer, *wrong]):
        raise InputError("Two of the options are the same. Reword one.")
    return wrong


def _timed(posed: Posed, typed: Authored, stage: str, recording: Recording) -> Posed:
    answer = _time(posed.answer, "The answer", recording)
    if stage != STAGE2:
        return replace(posed, answer=str(answer))
    point = _time(typed.current_point, "The moment at which it is asked", recording)
    if answer.end > point.start:
        raise InputError(f"The answer must end before the question is asked, at {clock(point.start)}.")
    return replace(posed, answer=str(answer), current_point=point)


def _time(text: str, what: str, recording: Recording) -> Period:
    period = read_time(text)
    if period is None:
        raise InputError(f"{what} must be a time or a stretch, as in 2:20, 2:20-2:50 or 140s-170s.")
    period = period.in_whole_seconds()
    if period.end <= recording.intro_seconds:
        raise InputError(f"{what} lies in the intro, which lasts until {clock(recording.intro_seconds)}.")
    if recording.duration and period.start >= recording.duration:
        raise InputError(f"{what} lies after the recording's end, at {clock(recording.duration)}.")
    return period
