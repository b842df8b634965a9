"""What the studio is sent in practice: the stretch's lines and the attempt's spans, and nothing else."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session

from benchside.annotation.practice import rounds, spans
from benchside.db.tables import Line, PracticeAttempt, PracticeRound, Recording
from benchside.projects.labels import current_names


def state(recording: Recording) -> dict[str, Any]:
    return {"version": recording.transcript_version, "layer": None, "change_count": recording.change_count}


def contents(
    db: Session, recording: Recording, practice: PracticeRound, attempt: PracticeAttempt
) -> dict[str, Any]:
    lines = rounds.lines_of(db, practice)
    return state(recording) | {
        "lines": list(map(_line_json, lines)),
        "spans": _spans_json(db, recording, attempt, lines),
    }


def changes(
    db: Session, recording: Recording, practice: PracticeRound, attempt: PracticeAttempt, since: int | None
) -> dict[str, Any]:
    """Another tab may have changed any span, and there are few, so all are sent."""
    if since in (None, recording.change_count):
        return state(recording)
    return state(recording) | {"spans": _spans_json(db, recording, attempt, rounds.lines_of(db, practice))}


def _line_json(line: Line) -> dict[str, Any]:
    fields = line.model_dump(include={"id", "text", "start", "end", "words"})
    return fields | {"speaker": line.speaker_label or line.speaker}


def _spans_json(
    db: Session, recording: Recording, attempt: PracticeAttempt, lines: Sequence[Line]
) -> list[dict[str, Any]]:
    placed = spans.placed(attempt, lines, current_names(db, recording.project_id))
    return [span.model_dump() | {"reference": [], "passage_id": None} for span in placed]
