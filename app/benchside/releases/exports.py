"""What an export holds, whether it is of a release or of the items as they read now."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from sqlmodel import Session

from benchside.annotation import interviews
from benchside.core.errors import InputError
from benchside.core.wording import short_list
from benchside.db.tables import Recording, Release, ReleasedRecording
from benchside.formats.timeline import read_timeline
from benchside.formats.vqa import write_vqa
from benchside.prompts.view import View
from benchside.releases import folder, item_files, later_exclusions, public
from benchside.releases import service as releases
from benchside.timeline import entries

_NO_ITEMS = write_vqa([])


@dataclass(frozen=True)
class RecordingExport:
    """One recording's part of an export."""

    recording: Recording | None
    name: str
    neutral_name: str
    files: dict[str, bytes]
    media: dict[str, Path | View] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)


def of_recordings(
    db: Session,
    recordings: Iterable[Recording],
    *,
    drafts: bool = False,
    full: bool = False,
    with_items: bool = True,
) -> list[RecordingExport]:
    parts = []
    for recording in recordings:
        items = item_files.exportable(db, [recording.id], drafts=drafts) if with_items else []
        files = item_files.files_of(db, recording, items) if items else {}
        sources = folder.sources(db, recording, notes=True) if full else {}
        files |= folder.suggestions_file(db, recording) if full else {}
        if files or sources:
            files |= folder.documents_in(sources)
            neutral_name, media = public.neutral_name(recording), folder.media_in(sources)
            parts.append(RecordingExport(recording, recording.name, neutral_name, files, media))
    return parts


def check_timeline_left(db: Session, recordings: Iterable[Recording], parts: list[RecordingExport]) -> None:
    """Tell a timeline that is wholly excluded from one that was never written."""
    timelines = filter(None, (part.files.get(folder.TIMELINE) for part in parts))
    if any(entry.is_action for data in timelines for entry in read_timeline(data, folder.TIMELINE)):
        return
    names = [each.name for each in recordings if any(row.is_action for row in entries.rows_of(db, each.id))]
    if names:
        raise InputError(
            f"Every action in the timeline of {short_list(names)} touches an excluded stretch, "
            "so no task can be made. Shorten or remove an exclusion first."
        )


def of_release(db: Session, release: Release, *, full: bool = False) -> list[RecordingExport]:
    parts = []
    for part in releases.parts_of(db, release):
        files = later_exclusions.files_of(db, part)
        if files[item_files.VQA] == _NO_ITEMS:
            continue
        recording = db.get(Recording, part.recording_id) if part.recording_id else None
        sources = folder.sources(db, recording) if full and recording else {}
        media = _as_frozen(db, part, files, folder.media_in(sources))
        kept = files if full else {name: files[name] for name in (item_files.VQA, item_files.METADATA)}
        parts.append(RecordingExport(recording, part.name, part.neutral_name, kept, media, part.fields))
    return parts


def _as_frozen(
    db: Session, part: ReleasedRecording, files: dict[str, bytes], media: dict[str, Path | View]
) -> dict[str, Path | View]:
    """Give the videos the names by which the frozen files know them."""
    if not media:
        return {}
    recording = db.get_one(Recording, part.recording_id)
    # The recording's own video is of the camera that it was frozen with.
    media = {path: file for path, file in media.items() if PurePosixPath(path).stem != recording.name}
    media |= folder.video_of(db, recording, part.view_track_id)
    frozen = {
        interview.name: name
        for interview in interviews.about(db, recording)
        for name in interview.former_names
        if folder.transcript_path(name) in files
    } | {recording.name: part.name}
    paths = {PurePosixPath(path): file for path, file in media.items()}
    return {str(path.with_stem(frozen.get(path.stem, path.stem))): file for path, file in paths.items()}


def anonymised(parts: Iterable[RecordingExport]) -> list[RecordingExport]:
    """The parts are reordered, so that their order says nothing about their real names."""
    return [
        replace(part, name=part.neutral_name, files=public.anonymise(part.files, part.neutral_name), media={})
        for part in sorted(parts, key=lambda part: part.neutral_name)
    ]


def leaks(db: Session, parts: Iterable[RecordingExport]) -> list[public.Leak]:
    return [
        leak
        for each in parts
        if each.recording
        for leak in public.leaks(db, each.recording, each.files[item_files.VQA])
    ]


def leaks_with_item_ids(
    db: Session, release: Release, parts: Iterable[RecordingExport]
) -> list[tuple[public.Leak, str]]:
    item_ids = {(item.recording_id, item.key): item.id for item, _ in releases.items_of(db, release)}
    return [(leak, item_ids[leak.recording.id, leak.key]) for leak in leaks(db, parts)]
