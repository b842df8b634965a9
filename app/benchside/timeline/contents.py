"""What the timeline editor and the strip are sent."""

from dataclasses import asdict
from typing import Any

from sqlmodel import Session

from benchside.analysis.timeline import check_timeline
from benchside.annotation.transcripts.service import lines_of
from benchside.db.tables import Line, TimedRow
from benchside.timeline import clip_states, entries, scenes
from benchside.timeline.edits import EntryContent
from benchside.timeline.evidence import narrated_in

Json = dict[str, Any]


def timeline(db: Session, recording_id: str) -> Json:
    return {
        "entries": [
            row.model_dump(include={"id", *EntryContent.model_fields})
            | {"edited": row.edited_by_id is not None}
            for row in entries.of_recording(db, recording_id)
        ],
        "findings": [asdict(finding) for finding in check_timeline(entries.rows_of(db, recording_id))],
    }


def scene_list(db: Session, recording_id: str) -> list[Json]:
    return [_timed(scene, text=scene.activity) for scene in scenes.of_recording(db, recording_id)]


def evidence(db: Session, recording_id: str) -> Json:
    """Each list is sorted by start."""
    states = clip_states.of_recording(db, recording_id)
    lines = sorted((line for line in lines_of(db, recording_id) if line.text), key=lambda line: line.start)
    return {
        "scenes": scene_list(db, recording_id),
        "seen": [_timed(state, text=state.action, detail=state.summary) for state in states],
        "narrated": [asdict(action) for action in narrated_in(db, recording_id)],
        "speech": [_timed(row, text=row.text, speaker=row.speaker_label or row.speaker) for row in lines],
    }


def _timed(row: TimedRow | Line, **fields: str | None) -> Json:
    return {"start": row.start, "end": row.end, **fields}
