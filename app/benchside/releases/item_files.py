from collections.abc import Collection, Mapping, Sequence

from sqlmodel import Session

from benchside.analysis.items import INTERVIEW, STAGE1
from benchside.core.errors import InputError
from benchside.db.tables import Recording
from benchside.formats.item_metadata import ItemMetadata, Query, write_item_metadata
from benchside.formats.jsonfile import write_json
from benchside.formats.vqa import VqaItem, write_vqa
from benchside.projects.labels import current_names, with_current_names
from benchside.prompts.view import View
from benchside.questions import contrast_sets
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision
from benchside.recordings import media, views
from benchside.releases import omissions
from benchside.tasks.registry import TASKS

VQA, METADATA = "vqa.json", "item_metadata.json"
FIELDS = "recording_fields.json"
ANSWER_INDEX = "answer_id"  # set where a benchmark has fixed the order of the options


def exportable(db: Session, recording_ids: Collection[str], *, drafts: bool = False) -> list[ItemRevision]:
    """A contrast set is there whole or not at all. `omissions.left_out` says why an item is not."""
    items = questions.current(db, recording_ids, questions.usable_states(drafts=drafts))
    kept = [each for each in items if TASKS[each.item.task].exportable]
    if items and not kept:
        raise InputError(f"The items of {TASKS[items[0].item.task].title} have no form in vqa.json.")
    left_out = omissions.left_out(db, recording_ids, drafts=drafts).item_ids
    return contrast_sets.split_whole(each for each in kept if each.item.id not in left_out)[0]


def files_of(db: Session, recording: Recording, items: Sequence[ItemRevision]) -> dict[str, bytes]:
    labels = current_names(db, recording.project_id)
    return {
        VQA: write_vqa([_vqa_item(each, labels) for each in items]),
        METADATA: write_item_metadata(_metadata(db, recording, items)),
    }


def fields_file(by_recording: Mapping[str, dict[str, str]]) -> dict[str, bytes]:
    """There is no file unless fields were chosen for the release."""
    return {FIELDS: write_json(dict(sorted(by_recording.items())))} if any(by_recording.values()) else {}


def video_name(db: Session, recording: Recording, view: View | None = None) -> str:
    """Exported files call the recording's video by this name."""
    is_own_file = (view or views.of(db, recording)).is_plain and not media.why_unplayable(db, recording)
    suffix = media.playable(db, recording)[0].suffix if is_own_file else ""
    return recording.name + (suffix.lower() or ".mp4")


def _vqa_item(current: ItemRevision, labels: dict[str, str]) -> VqaItem:
    item, revision = current
    in_a_set, position = bool(revision.contrast_set), revision.answer_position
    answer_index = {} if in_a_set or position is None else {ANSWER_INDEX: position}
    return VqaItem(
        question=revision.question,
        answer=revision.answer,
        distractors=tuple(revision.distractors),
        annotation_id=item.annotation_id,
        category=with_current_names(revision.category, labels),
        stage=item.group,
        rationale=revision.rationale,
        current_point=revision.current_point,
        extra=revision.extra | answer_index,
        contrast_set=revision.contrast_set,
        answer_position=position if in_a_set else None,
    )


def _metadata(db: Session, recording: Recording, items: Sequence[ItemRevision]) -> ItemMetadata:
    queries: dict[str, Query] = {}
    interview_queries: dict[str, Query] = {}
    with_clips = {item.annotation_id for item, revision in items if item.group == STAGE1 and revision.window}
    for item, revision in items:
        if revision.reference:
            section = interview_queries if item.group == INTERVIEW else queries
            query = Query(*revision.reference, revision.window, revision.reference_extra)
            # A span's items share one entry, and it is stage1 that is asked with the clip.
            if item.group in (STAGE1, INTERVIEW) or item.annotation_id not in with_clips:
                section[item.annotation_id] = query
    return ItemMetadata(
        video=video_name(db, recording),
        duration=round(recording.duration or 0, 3),
        queries=queries,
        interview_queries=interview_queries,
        intro_seconds=recording.intro_seconds,
        extra=recording.extra,
    )
