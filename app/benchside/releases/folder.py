"""A recording as the whole folder that cognitive-vqa's scripts read, and that imports again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sqlmodel import Session

from benchside.annotation import interviews
from benchside.annotation.spans import export, passages
from benchside.annotation.transcripts.service import lines_of, to_transcript_line
from benchside.core.errors import InputError
from benchside.db.tables import Recording
from benchside.formats.clip_states import write_clip_states
from benchside.formats.interview import INTERVIEW_FILE_NAME, Interview, write_interview
from benchside.formats.labels import write_labels
from benchside.formats.scenes import write_scenes
from benchside.formats.timeline import write_timeline
from benchside.formats.transcript import write_transcript
from benchside.recordings import media
from benchside.recordings.service import goal_documents
from benchside.releases.item_files import video_name
from benchside.timeline import clip_states, entries, scenes

LABELS, TIMELINE = "annotations/label_annotations.json", "annotations/ground_truth_actions.json"
PASSAGES = f"annotations/{INTERVIEW_FILE_NAME}"


def sources(db: Session, recording: Recording, *, notes: bool = False) -> dict[str, bytes | Path]:
    """Map paths in the folder to all that the recording's items are made from. Media is given as its path.

    People write notes for one another, so these are left out of whatever goes to models or into a release.
    """
    name, video = recording.name, video_name(db, recording)
    files: dict[str, bytes | Path] = {
        f"goal/{document.name}": document.text.encode() for document in goal_documents(db, recording.id)
    }
    files |= _video_and_transcript(db, recording)
    # The layout has room for one interview. Any others have folders of their own.
    for interview in [recording] if recording.interview_of_id else interviews.about(db, recording)[:1]:
        files |= _video_and_transcript(db, interview) | {PASSAGES: interview_file(db, interview, notes=notes)}
    if not recording.interview_of_id and (rows := export.rows_of(db, recording.id)):
        rows = rows if notes else [replace(row, note="") for row in rows]
        files[LABELS] = write_labels(rows, video, Path(transcript_path(name)).name)
    if scene_rows := scenes.rows_of(db, recording.id):
        files[f"annotations/{name}_segments.json"] = write_scenes(scene_rows)
    if state_rows := clip_states.rows_of(db, recording.id):
        files["annotations/inferred_states.json"] = write_clip_states(state_rows, video)
    if timeline := entries.rows_of(db, recording.id):
        files[TIMELINE] = write_timeline(timeline)
    return files


def documents_in(files: Mapping[str, bytes | Path]) -> dict[str, bytes]:
    return {path: content for path, content in files.items() if isinstance(content, bytes)}


def media_in(files: Mapping[str, bytes | Path]) -> dict[str, Path]:
    return {path: content for path, content in files.items() if isinstance(content, Path)}


def interview_file(db: Session, interview: Recording, *, notes: bool = True) -> bytes:
    experiment = db.get(Recording, interview.interview_of_id) if interview.interview_of_id else None
    if experiment is None:
        raise InputError(f"{interview.name} is not an interview. Say in its Details what it is about.")
    imported = interview.extra.get("reference_video", "")
    video = imported if PureWindowsPath(imported).stem == experiment.name else video_name(db, experiment)
    return write_interview(Interview(video, passages.rows_of(db, interview, notes=notes), interview.extra))


def _video_and_transcript(db: Session, recording: Recording) -> dict[str, bytes | Path]:
    files: dict[str, bytes | Path] = {}
    if media.originals(db, recording.id):
        files[f"videos/{video_name(db, recording)}"] = media.playable(db, recording)[0]
    if lines := lines_of(db, recording.id):
        files[transcript_path(recording.name)] = write_transcript(list(map(to_transcript_line, lines)))
    return files


def transcript_path(recording_name: str) -> str:
    return f"transcripts/{recording_name}_transcript.json"
