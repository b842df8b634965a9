"""The items of a vqa.json, with their times and their spans."""

from collections.abc import Sequence

from sqlmodel import Session, col, or_, select

from benchside.analysis import vqa_sets
from benchside.core.wording import MAX_NAME, applicable, counted, short_list
from benchside.db.tables import Item, ItemState, Recording, Revision, Span, new_id
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.vqa import VqaItem
from benchside.imports.digests import has_changed
from benchside.questions import service as questions


def keys_of(db: Session, recording: Recording) -> set[str]:
    return {item.key for item in db.exec(select(Item).where(Item.recording_id == recording.id))}


def set_warnings(db: Session, recording: Recording | None, items_read: Sequence[VqaItem]) -> list[str]:
    broken, clashing = _sets_left_out(items_read, keys_of(db, recording) if recording else set())

    def warning(sets: list[list[VqaItem]], cause: str) -> str:
        keys = short_list([each.key for members in sets for each in members])
        return f"Not imported: {counted(len(sets), 'contrast set')} {cause} ({keys})."

    return applicable(
        broken and warning(broken, "that the file does not hold whole"),
        clashing and warning(clashing, "of which the recording has some items already"),
    )


def _sets_left_out(
    items_read: Sequence[VqaItem], known: set[str]
) -> tuple[list[list[VqaItem]], list[list[VqaItem]]]:
    """A set comes in whole or not at all. Return those that are broken, then those that are partly known."""
    sets = [members for members in vqa_sets.sets_in(items_read) if {each.key for each in members} - known]
    whole = [members for members in sets if vqa_sets.is_whole(members)]
    clashing = [members for members in whole if any(each.key in known for each in members)]
    return [members for members in sets if not vqa_sets.is_whole(members)], clashing


def _set_ids(db: Session, recording: Recording, new: Sequence[VqaItem]) -> dict[str | None, str]:
    """A set keeps its id, unless another set of the project has it."""
    if not (ids := {each.contrast_set for each in new if each.contrast_set}):
        return {}
    query = select(Revision.contrast_set).join(Item).join(Recording)
    in_project = Recording.project_id == recording.project_id, col(Revision.contrast_set).is_not(None)
    taken = set(db.exec(query.where(*in_project)))
    return {id_: new_id() if id_ in taken or len(id_) > MAX_NAME else id_ for id_ in ids}


def add(db: Session, recording: Recording, items_read: Sequence[VqaItem]) -> int:
    known = keys_of(db, recording)
    broken, clashing = _sets_left_out(items_read, known)
    passed_over = known | {each.key for members in (*broken, *clashing) for each in members}
    new = [each for each in items_read if each.key not in passed_over]
    set_ids = _set_ids(db, recording, new)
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
            contrast_set=set_ids.get(each.contrast_set),
            answer_position=each.answer_position,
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
