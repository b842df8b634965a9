"""A recording as the whole folder that cognitive-vqa's scripts read, and that imports again."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from sqlmodel import Session

from benchside.annotation import interviews
from benchside.annotation.spans import export, passages
from benchside.annotation.suggestions import export as suggestions
from benchside.annotation.transcripts.service import lines_of, to_transcript_line
from benchside.core.errors import InputError
from benchside.db.tables import Recording
from benchside.formats import withheld_files
from benchside.formats.clip_states import write_clip_states
from benchside.formats.interview import INTERVIEW_FILE_NAME, Interview, write_interview
from benchside.formats.labels import without_private_words, write_labels
from benchside.formats.scenes import write_scenes
from benchside.formats.suggestions import FILE_NAME as SUGGESTIONS_FILE
from benchside.formats.suggestions import write_suggestions
from benchside.formats.timeline import write_timeline
from benchside.formats.transcript import write_transcript
from benchside.formats.withheld import Withheld
from benchside.prompts.view import View
from benchside.recordings import exclusions, media, views
from benchside.recordings.service import goal_documents
from benchside.releases.item_files import video_name
from benchside.timeline import clip_states, entries, scenes

LABELS, TIMELINE = "annotations/label_annotations.json", "annotations/ground_truth_actions.json"
PASSAGES, STATES = f"annotations/{INTERVIEW_FILE_NAME}", "annotations/inferred_states.json"

Rewriter = Callable[[bytes, Withheld], bytes | None]
Media = TypeVar("Media")


def sources(db: Session, recording: Recording, *, notes: bool = False) -> dict[str, bytes | Path | View]:
    """Map paths in the folder to all that the recording's items are made from. For media, see `video_of`.

    Notes and the names of suggestions' sources are the team's own, so they go to no model and no release.
    """
    name, video = recording.name, video_name(db, recording)
    files: dict[str, bytes | Path | View] = {
        f"goal/{document.name}": document.text.encode() for document in goal_documents(db, recording.id)
    }
    files |= _video_and_transcript(db, recording)
    # The layout has room for one interview. Any others have folders of their own.
    for interview in [recording] if recording.interview_of_id else interviews.about(db, recording)[:1]:
        files |= _video_and_transcript(db, interview) | {PASSAGES: _passages(db, interview, notes=notes)}
        files = without_excluded_passages(db, files, interview.name, interview.id, interview.interview_of_id)
    if not recording.interview_of_id and (rows := export.rows_of(db, recording.id)):
        rows = rows if notes else list(map(without_private_words, rows))
        files[LABELS] = write_labels(rows, video, Path(transcript_path(name)).name)
    if scene_rows := scenes.rows_of(db, recording.id):
        files[_scenes_path(name)] = write_scenes(scene_rows)
    if state_rows := clip_states.rows_of(db, recording.id):
        files[STATES] = write_clip_states(state_rows, video)
    if timeline := entries.rows_of(db, recording.id):
        files[TIMELINE] = write_timeline(timeline)
    return without_excluded(db, files, name, recording.id)


def suggestions_file(db: Session, recording: Recording) -> dict[str, bytes]:
    """Nobody has taken these, so they are no part of `sources`, from which releases and requests are made."""
    if not (rows := suggestions.shared_rows(db, recording)):
        return {}
    video, transcript = video_name(db, recording), Path(transcript_path(recording.name)).name
    return {f"annotations/{SUGGESTIONS_FILE}": write_suggestions(rows, video, transcript)}


def without_excluded(
    db: Session, files: dict[str, bytes | Media], name: str, recording_id: str
) -> dict[str, bytes | Media]:
    """Withhold the excluded stretches from the files of the recording that they call `name`."""
    if not (withheld := exclusions.withheld(db, recording_id)):
        return files
    lines = withheld_files.lines_in(documents_in(files).get(transcript_path(name)))
    rewriters: dict[str, Rewriter] = {
        transcript_path(name): lambda _, withheld: withheld_files.transcript(lines, withheld),
        LABELS: partial(withheld_files.labels, lines=lines),
        _scenes_path(name): withheld_files.scenes,
        STATES: withheld_files.clip_states,
        TIMELINE: withheld_files.timeline,
    }
    return _rewritten(files, rewriters, withheld)


def without_excluded_passages(
    db: Session,
    files: dict[str, bytes | Media],
    name: str,
    interview_id: str | None,
    experiment_id: str | None,
) -> dict[str, bytes | Media]:
    """Do the same for the passages and the transcript of the interview that the files call `name`."""
    withheld, experiment = (exclusions.withheld(db, id_ or "") for id_ in (interview_id, experiment_id))
    if not (withheld or experiment):
        return files
    lines = withheld_files.lines_in(documents_in(files).get(transcript_path(name)))
    rewriters: dict[str, Rewriter] = {
        transcript_path(name): lambda _, withheld: withheld_files.transcript(lines, withheld),
        PASSAGES: partial(withheld_files.passages, lines=lines, experiment=experiment),
    }
    return _rewritten(files, rewriters, withheld)


def _rewritten(
    files: dict[str, bytes | Media], rewriters: Mapping[str, Rewriter], withheld: Withheld
) -> dict[str, bytes | Media]:
    """A file with nothing left in it is left out."""
    kept = dict(files)
    for path, data in documents_in(files).items():
        if path in rewriters and (rewritten := rewriters[path](data, withheld)):
            kept[path] = rewritten
        elif path in rewriters:
            del kept[path]
    return kept


def documents_in(files: Mapping[str, object]) -> dict[str, bytes]:
    return {path: content for path, content in files.items() if isinstance(content, bytes)}


def media_in(files: Mapping[str, bytes | Path | View]) -> dict[str, Path | View]:
    return {path: content for path, content in files.items() if not isinstance(content, bytes)}


def video_of(db: Session, recording: Recording, track_id: str | None) -> dict[str, Path | View]:
    """The recording's own file, or else the view of which a copy must be made, by its path in the folder."""
    if not media.originals(db, recording.id):
        return {}
    view = views.through(db, recording, track_id)
    video = media.playable(db, recording)[0] if view.is_plain else view
    return {f"videos/{video_name(db, recording, view)}": video}


def interview_file(db: Session, interview: Recording) -> bytes:
    files = _transcript(db, interview) | {PASSAGES: _passages(db, interview, notes=True)}
    return without_excluded_passages(db, files, interview.name, interview.id, interview.interview_of_id)[
        PASSAGES
    ]


def _passages(db: Session, interview: Recording, *, notes: bool) -> bytes:
    experiment = db.get(Recording, interview.interview_of_id) if interview.interview_of_id else None
    if experiment is None:
        raise InputError(f"{interview.name} is not an interview. Say in its Details what it is about.")
    imported = interview.extra.get("reference_video", "")
    video = imported if PureWindowsPath(imported).stem == experiment.name else video_name(db, experiment)
    return write_interview(Interview(video, passages.rows_of(db, interview, notes=notes), interview.extra))


def _video_and_transcript(db: Session, recording: Recording) -> dict[str, bytes | Path | View]:
    files: dict[str, bytes | Path | View] = {**video_of(db, recording, recording.view_track_id)}
    return files | _transcript(db, recording)


def _transcript(db: Session, recording: Recording) -> dict[str, bytes]:
    lines = list(map(to_transcript_line, lines_of(db, recording.id)))
    return {transcript_path(recording.name): write_transcript(lines)} if lines else {}


def _scenes_path(recording_name: str) -> str:
    return f"annotations/{recording_name}_segments.json"


def transcript_path(recording_name: str) -> str:
    return f"transcripts/{recording_name}_transcript.json"
