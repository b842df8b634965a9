from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from sqlmodel import Session

from benchside.errors import InputError
from benchside.formats.item_metadata import ItemMetadata, Query, write_item_metadata
from benchside.formats.vqa import VqaItem, write_vqa
from benchside.projects.labels import present_names, renamed
from benchside.questions import service as questions
from benchside.questions.service import Current
from benchside.recordings import media
from benchside.recordings.models import Recording

INTERVIEW = "interview"


def files(db: Session, recording: Recording, *, drafts: bool = False) -> dict[str, bytes]:
    """The recording's benchmark files by name; none if it has no items to export."""
    items = questions.current(db, [recording.id], questions.usable_states(drafts=drafts))
    if not items:
        return {}
    labels = present_names(db, recording.project_id)
    return {
        "vqa.json": write_vqa([_vqa_item(each, labels) for each in items]),
        "item_metadata.json": write_item_metadata(_metadata(db, recording, list(items))),
    }


def archive(db: Session, recording: Recording) -> bytes:
    contents = files(db, recording)
    if not contents:
        raise InputError(f"{recording.name} has no accepted items yet. Accept some in Review first.")
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as zipped:
        for name, data in contents.items():
            zipped.writestr(f"{recording.name}/{name}", data)
    return buffer.getvalue()


def video_name(db: Session, recording: Recording) -> str:
    """What exported files call the recording's video."""
    suffix = "" if media.why_unplayable(db, recording) else media.playable(db, recording)[0].suffix
    return recording.name + (suffix.lower() or ".mp4")


def _vqa_item(current: Current, labels: dict[str, str]) -> VqaItem:
    item, revision = current
    return VqaItem(
        question=revision.question,
        answer=revision.answer,
        distractors=tuple(revision.distractors),
        annotation_id=item.annotation_id,
        category=renamed(revision.category, labels),
        stage=item.group,
        rationale=revision.rationale,
        current_point=revision.current_point,
        extra=revision.extra,
    )


def _metadata(db: Session, recording: Recording, items: list[Current]) -> ItemMetadata:
    queries: dict[str, Query] = {}
    interview_queries: dict[str, Query] = {}
    for item, revision in items:
        if revision.reference_start is None or revision.reference_end is None:
            continue
        start, end = revision.window_start, revision.window_end
        window = None if start is None or end is None else (start, end)
        section = interview_queries if item.group == INTERVIEW else queries
        section[item.annotation_id] = Query(
            revision.reference_start, revision.reference_end, window, revision.reference_extra
        )
    return ItemMetadata(
        video=video_name(db, recording),
        duration=round(recording.duration or 0, 3),
        queries=queries,
        interview_queries=interview_queries,
        intro_seconds=recording.intro_seconds,
        extra=recording.extra,
    )
