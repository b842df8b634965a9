"""What the timeline editor and the strip are sent."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlmodel import Session

from benchside.analysis.timeline import check_timeline
from benchside.annotation.transcripts.service import lines_of
from benchside.db import fetch
from benchside.db.tables import Line, Recording, TimedRow
from benchside.timeline import clip_states, entries, scenes, silent_actions
from benchside.timeline.evidence import narrated_in
from benchside.timeline.rows import content_of

Json = dict[str, Any]


def timeline(db: Session, recording: Recording, since: int | None = None) -> Json:
    """Only the version, if that is still `since`. It is read before the rows, so it is never the newer."""
    version = {"version": recording.change_count}
    if since == recording.change_count:
        return version
    return version | {
        "entries": _editable(entries.of_recording(db, recording.id)),
        "scenes": _editable(scenes.of_recording(db, recording.id)),
        "clips": _editable(clip_states.of_recording(db, recording.id)),
        "findings": [asdict(finding) for finding in check_timeline(entries.rows_of(db, recording.id))],
        "sources": f"{entries.source_digest(db, recording.id)} {recording.timeline_basis}",
    }


def scene_list(db: Session, recording_id: str) -> list[Json]:
    return [_timed(scene, text=scene.activity) for scene in scenes.of_recording(db, recording_id)]


def evidence(db: Session, recording_id: str) -> Json:
    """Each list is sorted by start."""
    states = clip_states.of_recording(db, recording_id)
    lines = sorted((line for line in lines_of(db, recording_id) if line.text), key=lambda line: line.start)
    silent = silent_actions.of_recording(db, fetch(db, Recording, recording_id))
    actions = narrated_in(db, recording_id) + [
        replace(action, text=action.text or silent_actions.NO_WORDS) for action in silent
    ]
    return {
        "scenes": scene_list(db, recording_id),
        "seen": [_timed(state, text=state.action, detail=state.summary) for state in states],
        "narrated": [asdict(action) for action in sorted(actions, key=lambda action: action.start)],
        "speech": [_timed(row, text=row.text, speaker=row.speaker_name) for row in lines],
    }


def _editable(rows: Sequence[TimedRow]) -> list[Json]:
    return [{"id": row.id, **dict(content_of(row))} for row in rows]


def _timed(row: TimedRow | Line, **fields: str | None) -> Json:
    return {"start": row.start, "end": row.end, **fields}
