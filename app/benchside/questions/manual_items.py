"""A whole item that a person writes from a span."""

from dataclasses import replace

from pydantic import BaseModel
from sqlmodel import Session

from benchside.analysis.items import STAGE2, TIMED_STAGES
from benchside.analysis.options import all_differ
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.times import Period, first_overlap
from benchside.core.wording import clock, optional_text, required_text
from benchside.db.tables import Account, Candidate, CandidateSource, Item, Recording
from benchside.projects import activity
from benchside.prompts.context import DraftQuestion
from benchside.prompts.questions import read_time
from benchside.questions import findings, item_store, slots
from benchside.questions.service import RevisionFields
from benchside.questions.slots import ItemSlot, SlotStatus
from benchside.recordings import exclusions
from benchside.recordings.locks import lock_recording

MAX_TEXT = 2000


class ManualItem(BaseModel):
    """For a timed stage, `answer` is a time and the distractors are drawn."""

    question: str = ""
    answer: str = ""
    distractors: list[str] = []
    current_point: str = ""
    cue: str = ""
    rationale: str = ""


def slot_at(db: Session, recording: Recording, span_id: str, stage: str) -> ItemSlot:
    if slot := slots.find(db, recording, span_id, stage):
        return slot
    raise NotFoundError(f"{recording.name} has no such span, or it has been deleted.")


def write(
    db: Session, recording: Recording, span_id: str, stage: str, form: ManualItem, author: Account
) -> Item:
    draft = DraftQuestion(
        required_text(form.question, "The question", MAX_TEXT),
        required_text(form.answer, "The answer", MAX_TEXT),
        optional_text(form.rationale, "The rationale", MAX_TEXT),
        cue=optional_text(form.cue, "The cue", MAX_TEXT),
    )
    # Reading the whole project's balance takes a moment, for which other writers need not wait.
    chooser = findings.chooser_for(db, recording.project_id) if stage in TIMED_STAGES else None
    lock_recording(db, recording)
    slot = slot_at(db, recording, span_id, stage)
    if slot.written or slot.status == SlotStatus.TAKEN:
        raise ConflictError("This span has got such an item meanwhile. Copy your text, then reload.")
    if slot.excluded:
        raise InputError("This span overlaps an excluded stretch, or is about one, so it can have no item.")
    item = item_store.new_item(recording, slot)
    if chooser:
        draft = _with_times(draft, form, stage, recording)
        _refuse_if_excluded(db, recording, Period.parse(draft.answer), draft.current_point)
        question = item_store.without_distractors(item, draft, slot.span.quote)
        options, candidates = item_store.choose_options(chooser, question, item_store.Proposals(), None)
    else:
        distractors = _checked_distractors(draft, form)
        options = RevisionFields(answer=draft.answer, distractors=distractors)
        candidates = [
            Candidate(item_id=item.id, source=CandidateSource.PERSON, text=text) for text in distractors
        ]
    fields = item_store.fields_from_draft(db, recording, slot, draft) | options
    item_store.store(db, recording, item, fields, candidates, author.id)
    activity.log_on_recording(db, author, recording, "wrote an item")
    return item


def _refuse_if_excluded(db: Session, recording: Recording, *times: Period | None) -> None:
    excluded = exclusions.periods(db, recording.id)
    for period in filter(None, times):
        if found := first_overlap(excluded, *period):
            raise InputError(f"{period} overlaps the excluded stretch {exclusions.described(found)}.")


def _checked_distractors(draft: DraftQuestion, form: ManualItem) -> list[str]:
    distractors = [required_text(text, "A distractor", MAX_TEXT) for text in form.distractors if text.strip()]
    if len(distractors) != 2:
        raise InputError("Give two distractors. You can have a model redraw them in Review.")
    if not all_differ([draft.answer, *distractors]):
        raise InputError("Two of the options are the same. Reword one.")
    return distractors


def _with_times(draft: DraftQuestion, form: ManualItem, stage: str, recording: Recording) -> DraftQuestion:
    answer = _parse_period(draft.answer, "The answer", recording)
    if stage != STAGE2:
        return replace(draft, answer=str(answer))
    point = _parse_period(form.current_point, "The moment at which it is asked", recording)
    if answer.end > point.start:
        raise InputError(f"The answer must end before the question is asked, at {clock(point.start)}.")
    return replace(draft, answer=str(answer), current_point=point)


def _parse_period(text: str, label: str, recording: Recording) -> Period:
    period = read_time(text)
    if period is None:
        raise InputError(f"{label} must be a time or a stretch, as in 2:20, 2:20-2:50 or 140s-170s.")
    period = period.in_whole_seconds()
    if period.end <= recording.intro_seconds:
        raise InputError(f"{label} lies in the intro, which lasts until {clock(recording.intro_seconds)}.")
    if recording.duration and period.start >= recording.duration:
        raise InputError(f"{label} lies after the recording's end, at {clock(recording.duration)}.")
    return period
