"""Having a model write items again, whole or only their distractors, because a person asks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from pydantic import Field
from sqlmodel import Session

from benchside.analysis.items import CHOICE_TASK, STAGE2, TIMED_STAGES
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.times import Period
from benchside.core.wording import counted, optional_text
from benchside.db import fetch
from benchside.db.tables import Account, Item, ItemState, Job, JobKind, Recording, Revision, Span
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity
from benchside.prompts import expected_requests
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.request import Request
from benchside.questions import contrast_sets, excluded_items, slots, writer_context
from benchside.questions.excluded_items import Reason
from benchside.questions.service import revision_of
from benchside.questions.slots import ItemSlot
from benchside.timeline import entries

MAX_NOTE = 1000
DISTRACTOR_COUNT = 2


class RegenerateOptions(ModelJobOptions):
    kind = JobKind.REGENERATE

    # Each item's id maps to the version and state that it had when the job was started.
    items: dict[str, tuple[int, ItemState]]
    note: str = ""
    distractors_only: bool = False
    untouched_only: bool = Field(False, exclude_if=lambda value: not value)

    @property
    def reason(self) -> str:
        action = "Distractors redrawn" if self.distractors_only else "Rewritten"
        return f"{action} by {self.model}" + (f": {self.note}" if self.note else ".")


def obstacle(db: Session, item: Item, *, distractors_only: bool) -> str | None:
    def slot_of(member: Item) -> ItemSlot | None:
        recording = fetch(db, Recording, member.recording_id)
        return slots.find(db, recording, member.span_id, member.group) if member.span_id else None

    excluded = excluded_items.of_current(db, [item.recording_id])
    return _obstacle(db, item, slot_of, excluded.get(item.id), distractors_only=distractors_only)


def _obstacle(
    db: Session,
    item: Item,
    slot_of: Callable[[Item], ItemSlot | None],
    excluded: Reason | None,
    *,
    distractors_only: bool,
) -> str | None:
    if item.task != CHOICE_TASK:
        return "A published benchmark's items are not written again. Edit this one, or reject it."
    if distractors_only:
        revision = revision_of(db, item)
        if excluded and not excluded.only_distractors:
            return f"{excluded.message} New distractors would not mend that."
        if revision.contrast_set:
            return "In a contrast set the distractors are the other clips' answers. Swap a member instead."
        if len(revision.distractors) != DISTRACTOR_COUNT:
            return "Distractors can be redrawn only for an item with three options."
        if item.group in TIMED_STAGES and not Period.parse(revision.answer):
            return "The answer is not a time. Make it one, as in 140s-170s, before redrawing its distractors."
        return None
    if (group := contrast_sets.of_item(db, item)) and not group.is_whole:
        return "This contrast set is broken. Mend it by a swap before it is written again."
    for member, revision in contrast_sets.members(db, item):
        slot = slot_of(member)
        if slot and slot.excluded:
            if revision.contrast_set:
                return "A member of this set has its span in an excluded stretch. Swap it for another."
            return "This item's span overlaps an excluded stretch, or is about one, so no model is shown it."
        if not (slot and slot.span.quote):
            if revision.contrast_set:
                return "A member of this set has no span with words to write from. Swap it for another."
            return "This item has no span with words to write from, so only its distractors can be redrawn."
    if item.group == STAGE2 and not entries.of_recording(db, item.recording_id):
        return "A “Prepared when” question needs a timeline. Write the recording's timeline first."
    return None


def start(
    db: Session,
    project_id: str,
    items: Sequence[Item],
    model: ModelName,
    *,
    note: str = "",
    distractors_only: bool = False,
    untouched_only: bool = False,
    private: bool = False,
) -> Job:
    """Items that cannot be rewritten are left out. It is an error if that leaves none."""
    items = _regenerable(db, items, distractors_only=distractors_only)
    options = RegenerateOptions(
        model=str(model),
        items={item.id: (item.version, item.state) for item in items},
        note=_checked_note(note),
        distractors_only=distractors_only,
        untouched_only=untouched_only,
    )
    recordings = {item.recording_id for item in items}
    recording = fetch(db, Recording, recordings.pop()) if len(recordings) == 1 else None
    what = counted(len(items), "question") + (f" of {recording.name}" if recording else "")
    title = f"Redraw the distractors of {what}" if distractors_only else f"Rewrite {what}"
    return jobs.add(
        db, project_id, title, options, recording_id=recording.id if recording else None, private=private
    )


def start_for(
    db: Session, actor: Account, item: Item, model: ModelName, *, note: str, distractors_only: bool
) -> None:
    project_id = fetch(db, Recording, item.recording_id).project_id
    start(db, project_id, [item], model, note=note, distractors_only=distractors_only)
    activity.log_on_item(db, actor, item, "had an item regenerated")


def planned_requests(
    db: Session, items: Sequence[Item], model: ModelName, *, note: str = "", distractors_only: bool = False
) -> list[Request]:
    @cache
    def context_of(recording_id: str) -> WriterContext:
        return writer_context.of_recording(db, fetch(db, Recording, recording_id), model)

    requests, note = [], _checked_note(note)
    for item in _regenerable(db, items, distractors_only=distractors_only):
        context, revision = context_of(item.recording_id), revision_of(db, item)
        if distractors_only:
            requests += expected_requests.distractor_requests(context, *stored_draft(item, revision, note))
        elif revision.contrast_set:
            requests += expected_requests.member_requests(
                context, current_source(db, item, note), revision.answer_position == 0
            )
        else:
            requests += expected_requests.item_requests(context, current_source(db, item, note))
    return requests


def current_source(db: Session, item: Item, note: str) -> SourceSpan:
    """Build the item's source from what its span says now."""
    recording, span = fetch(db, Recording, item.recording_id), fetch(db, Span, item.span_id)
    shareable = note and item.id not in excluded_items.of_current(db, [recording.id])
    previous = revision_of(db, item).question if shareable else ""
    return replace(writer_context.source_of(db, recording, span, item.group), note=note, previous=previous)


def stored_draft(item: Item, revision: Revision, note: str) -> tuple[SourceSpan, DraftQuestion]:
    """Build the source and the draft from the revision alone, since an imported item may have no span."""
    source = SourceSpan(item.group, revision.quote, revision.reference, revision.window, note=note)
    point = Period.parse(revision.current_point)
    return source, DraftQuestion(revision.question, revision.answer, current_point=point, cue=revision.cue)


def _regenerable(db: Session, items: Sequence[Item], *, distractors_only: bool) -> list[Item]:
    @cache
    def slots_of(recording_id: str) -> dict[tuple[str | None, str], ItemSlot]:
        every = slots.of_recording(db, fetch(db, Recording, recording_id))
        return {(slot.span.id, slot.stage): slot for slot in every}

    def slot_of(item: Item) -> ItemSlot | None:
        return slots_of(item.recording_id).get((item.span_id, item.group))

    excluded = excluded_items.of_current(db, {item.recording_id for item in items})
    obstacles = [
        _obstacle(db, item, slot_of, excluded.get(item.id), distractors_only=distractors_only)
        for item in items
    ]
    if all(obstacles):
        raise InputError(next(filter(None, obstacles), "There are no items to rewrite."))
    possible = (item for item, reason in zip(items, obstacles, strict=True) if not reason)
    # A contrast set is written again whole.
    return list({each.id: each for item in possible for each, _ in contrast_sets.members(db, item)}.values())


def _checked_note(note: str) -> str:
    return optional_text(note, "The note", MAX_NOTE)
