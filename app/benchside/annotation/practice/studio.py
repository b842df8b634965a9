"""What the studio is sent in practice: the stretch's lines and the attempt's spans, and no agreed span."""

from typing import Any

from sqlmodel import Session

from benchside.annotation.practice import rounds, spans
from benchside.annotation.practice.rounds import Material
from benchside.db.tables import Line, PracticeAttempt, PracticeRound, Recording
from benchside.recordings import exclusions


def state(recording: Recording) -> dict[str, Any]:
    return {"version": recording.transcript_version, "layer": None, "change_count": recording.change_count}


def contents(
    db: Session, recording: Recording, practice: PracticeRound, attempt: PracticeAttempt
) -> dict[str, Any]:
    material = rounds.material_of(db, practice)
    return _changeable(db, recording, attempt, material) | {"lines": list(map(_line_json, material.lines))}


def changes(
    db: Session, recording: Recording, practice: PracticeRound, attempt: PracticeAttempt, since: int | None
) -> dict[str, Any]:
    """Another tab may have changed any span, and there are few, so all are sent."""
    if since in (None, recording.change_count):
        return state(recording)
    return _changeable(db, recording, attempt, rounds.material_of(db, practice))


def _line_json(line: Line) -> dict[str, Any]:
    fields = line.model_dump(include={"id", "text", "start", "end", "words"})
    return fields | {"speaker": line.speaker_name}


def _changeable(
    db: Session, recording: Recording, attempt: PracticeAttempt, material: Material
) -> dict[str, Any]:
    placed = spans.placed(attempt, material)
    return state(recording) | {
        "spans": [span.model_dump() | {"reference": [], "passage_id": None} for span in placed],
        "excluded": [each._asdict() | {"note": ""} for each in exclusions.periods(db, recording.id)],
    }
