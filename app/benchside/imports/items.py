"""The items of a vqa.json, with their times and their spans."""

from collections.abc import Sequence

from sqlmodel import Session, or_, select

from benchside.db.tables import Item, ItemState, Recording, Revision, Span
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.vqa import VqaItem
from benchside.imports.digests import has_changed
from benchside.questions import service as questions


def keys_of(db: Session, recording: Recording) -> set[str]:
    return {item.key for item in db.exec(select(Item).where(Item.recording_id == recording.id))}


def add(db: Session, recording: Recording, items_read: Sequence[VqaItem]) -> int:
    known = keys_of(db, recording)
    new = [each for each in items_read if each.key not in known]
    for position, each in enumerate(new, len(known)):
        item = Item(
            recording_id=recording.id,
            annotation_id=each.annotation_id,
            group=each.stage,
            position=position,
            state=ItemState.ACCEPTED,
        )
        revision = Revision(
            item_id=item.id,
            question=each.question,
            answer=each.answer,
            distractors=list(each.distractors),
            rationale=each.rationale,
            category=each.category,
            current_point=each.current_point,
            extra=each.extra,
        )
        questions.add(db, item, revision)
    return len(new)


def add_times(db: Session, recording: Recording, metadata: ItemMetadata) -> int:
    """Give their times to the items that have none, and return how many those were."""
    items = questions.current(db, [recording.id], list(ItemState))
    recording.duration = recording.duration if recording.media_ready else metadata.duration
    recording.extra = metadata.extra
    if metadata.intro_seconds and has_changed(recording, "intro", metadata.intro_seconds):
        recording.intro_seconds = metadata.intro_seconds
    queries = metadata.queries | metadata.interview_queries
    timed = 0
    for item, revision in items:
        if revision.reference_start is None and (query := queries.get(item.annotation_id)):
            revision.reference_start, revision.reference_end = query.reference_start, query.reference_end
            revision.window_start, revision.window_end = query.window or (None, None)
            revision.reference_extra = query.extra
            timed += 1
    return timed


def link(db: Session, recording_id: str) -> None:
    """Link items to their spans and highlights, whichever was imported first."""
    with_interviews = or_(Recording.id == recording_id, Recording.interview_of_id == recording_id)
    query = select(Span).join(Recording).where(with_interviews)
    spans = {span.annotation_id: span for span in db.exec(query)}
    for item, revision in questions.current(db, [recording_id], list(ItemState)):
        if item.span_id is None and (span := spans.get(item.annotation_id)):
            item.span_id, revision.quote = span.id, span.quote
