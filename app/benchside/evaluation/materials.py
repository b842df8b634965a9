"""What models may be shown of a recording. It is read from the recording's exported files, so that a release
and the recording as it is now are evaluated by the same code."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session, select

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.db.tables import Recording, ReleasedRecording
from benchside.formats.item_metadata import read_item_metadata
from benchside.formats.labels import read_labels
from benchside.formats.timeline import Entry, read_timeline
from benchside.formats.transcript import read_transcript
from benchside.projects.labels import current_names
from benchside.prompts.answer_requests import PublishedFile, RecordingMaterial
from benchside.prompts.context import TimedText
from benchside.prompts.view import View
from benchside.recordings import views
from benchside.recordings.media import is_in_place, original_path, originals
from benchside.releases import folder, later_exclusions
from benchside.releases.item_files import METADATA


def material_of(
    db: Session, recording: Recording, release_id: str | None, *, with_text: bool
) -> RecordingMaterial:
    media = view_of(db, recording, release_id)
    material = RecordingMaterial(recording.duration, recording.intro_seconds, media)
    files: dict[str, bytes] = {}
    if release_id:
        part = ReleasedRecording
        query = select(part).where(part.release_id == release_id, part.recording_id == recording.id)
        files = later_exclusions.files_of(db, db.exec(query).one())
        metadata = read_item_metadata(files[METADATA], METADATA)
        material = RecordingMaterial(metadata.duration or recording.duration, metadata.intro_seconds, media)
    elif with_text:
        files = folder.documents_in(folder.sources(db, recording))
    if media:
        material = replace(material, original=_original(db, recording))
    if not with_text:
        return material
    return _with_text(material, files, recording, current_names(db, recording.project_id))


def published_material(db: Session, recording: Recording) -> RecordingMaterial:
    files = filter(is_in_place, originals(db, recording.id))
    published = {each.name: PublishedFile(original_path(each), each.duration) for each in files}
    return RecordingMaterial(recording.duration, media=views.of(db, recording), published=published)


def view_of(db: Session, recording: Recording, release_id: str | None) -> View | None:
    """A release keeps the camera that it was frozen with, and takes the exclusions as they are now."""
    track_id = recording.view_track_id
    if release_id:
        frozen = select(ReleasedRecording.view_track_id)
        track_id = db.exec(frozen.filter_by(release_id=release_id, recording_id=recording.id)).one()
    has_picture = recording.media_ready and (recording.has_video or track_id)
    return views.through(db, recording, track_id) if has_picture else None


def _original(db: Session, recording: Recording) -> Path | None:
    match originals(db, recording.id):
        case [file]:
            return original_path(file) if is_in_place(file) else None
    return MediaFolder.of(recording.id).playable


def _with_text(
    material: RecordingMaterial, files: Mapping[str, bytes], recording: Recording, label_names: dict[str, str]
) -> RecordingMaterial:
    paths = folder.LABELS, folder.TIMELINE, folder.transcript_path(recording.name)
    labels, timeline, transcript = (files.get(path) for path in paths)
    spans = read_labels(labels, paths[0]) if labels else []
    entries = read_timeline(timeline, paths[1]) if timeline else []
    lines = read_transcript(transcript, paths[2]) if transcript else []

    def labelled(label: str) -> list[TimedText]:
        name = label_names.get(label, label)
        matching = (span for span in spans if span.text and name in map(label_names.get, span.labels))
        return [TimedText(Period(span.start, span.end), span.text) for span in matching]

    def entry_text(entry: Entry) -> TimedText:
        text = f"{entry.subject}: {entry.text}" if entry.subject else entry.text
        return TimedText(Period(entry.start, entry.end), text)

    return replace(
        material,
        documents=[data.decode() for path, data in files.items() if path.startswith("goal/")],
        goals=labelled("GOAL"),
        actions=labelled("ACTION"),
        timeline=list(map(entry_text, entries)),
        transcript=[TimedText(Period(line.start, line.end), line.text) for line in lines],
    )
