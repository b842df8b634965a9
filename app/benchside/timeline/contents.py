"""What the timeline editor and the strip are sent."""

from dataclasses import asdict
from typing import Any

from sqlmodel import Session

from benchside.analysis.timeline import check_timeline
from benchside.annotation.transcripts.service import lines_of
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
    return [
        {"start": row.start, "end": row.end, "text": row.activity}
        for row in scenes.of_recording(db, recording_id)
    ]


def evidence(db: Session, recording_id: str) -> Json:
    """Each list is sorted by start."""
    return {
        "scenes": scene_list(db, recording_id),
        "seen": [
            {"start": row.start, "end": row.end, "text": row.action, "detail": row.summary}
            for row in clip_states.of_recording(db, recording_id)
        ],
        "narrated": [asdict(note) for note in narrated_in(db, recording_id)],
        "speech": [
            {
                "start": row.start,
                "end": row.end,
                "text": row.text,
                "speaker": row.speaker_label or row.speaker,
            }
            for row in sorted(lines_of(db, recording_id), key=lambda line: line.start)
            if row.text
        ],
    }
