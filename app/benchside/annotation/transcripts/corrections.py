"""People's corrections. Rewording, splitting and joining all replace a run of lines with another."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator
from sqlmodel import Session, col, select, update

from benchside.core.errors import ConflictError, InputError
from benchside.core.text import normalise
from benchside.core.wording import required_text
from benchside.db.tables import Line, Recording
from benchside.formats.transcript import Word

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_CHANGED_ELSEWHERE = "This part of the transcript was changed somewhere else."


class LineText(BaseModel):
    id: UUID
    text: str


class NewLine(LineText):
    speaker: str | None
    start: Seconds
    end: Seconds
    words: list[tuple[int, int, Seconds, Seconds]]

    @model_validator(mode="after")
    def _check_text_and_times(self) -> Self:
        if self.text != normalise(self.text):
            raise InputError("A line cannot hold line breaks, doubled spaces or invisible characters.")
        bounds = [0, *(offset for word in self.words for offset in word[:2]), len(self.text)]
        if self.start > self.end or any(left > right for left, right in pairwise(bounds)):
            raise InputError("A line's words and times must be in order.")
        return self


class Correction(BaseModel):
    before: list[LineText] = Field(min_length=1)
    after: list[NewLine] = Field(min_length=1)


class SpeakerChange(BaseModel):
    speaker: str | None
    line_ids: list[str]


class ReplacedLines(NamedTuple):
    """Some lines as they were, and the lines that replace them."""

    before: Sequence[Line]
    after: Sequence[Line]


def correct(db: Session, recording: Recording, correction: Correction) -> ReplacedLines:
    old = _require_unchanged(db, recording, correction.before)
    before = [Line.model_validate(line.model_dump()) for line in old]
    first, unused = old[0].position, {line.id: line for line in old}
    if growth := len(correction.after) - len(old):
        later = col(Line.recording_id) == recording.id, col(Line.position) > old[-1].position
        db.exec(update(Line).where(*later).values(position=Line.position + growth))
    lines = []
    for position, new in enumerate(correction.after, first):
        line = unused.pop(str(new.id), None) or _new_line(db, recording, new, original=old[0])
        line.position, line.text, line.start, line.end = position, new.text, new.start, new.end
        line.words = [list(Word(*word)) for word in new.words]
        db.add(line)
        lines.append(line)
    for line in unused.values():
        db.delete(line)
    return ReplacedLines(before, lines)


def set_speaker(db: Session, recording: Recording, change: SpeakerChange) -> None:
    """Give lines to a speaker, by the name shown. A name that is in use merges the two."""
    chosen = (col(Line.recording_id) == recording.id, col(Line.id).in_(change.line_ids))
    db.exec(update(Line).where(*chosen).values(_speaker_fields(db, recording, change.speaker)))


def _require_unchanged(db: Session, recording: Recording, expected: list[LineText]) -> list[Line]:
    found = (db.get(Line, str(each.id)) for each in expected)
    lines = [line for line in found if line and line.recording_id == recording.id]
    consecutive = all(right.position == left.position + 1 for left, right in pairwise(lines))
    if not consecutive or [line.text for line in lines] != [each.text for each in expected]:
        raise ConflictError(_CHANGED_ELSEWHERE)
    return lines


def _new_line(db: Session, recording: Recording, new: NewLine, original: Line) -> Line:
    if db.get(Line, str(new.id)):
        raise ConflictError(_CHANGED_ELSEWHERE)
    fields = {"id": str(new.id), "recording_id": recording.id, "position": 0, "language": original.language}
    return Line.model_validate(new.model_dump() | fields | _speaker_fields(db, recording, new.speaker))


def _speaker_fields(db: Session, recording: Recording, name: str | None) -> dict[str, str | None]:
    """Files know a speaker by an id and a label. A new name serves as both."""
    if name is None:
        return {"speaker": None, "speaker_label": None}
    name = required_text(name, "A speaker's name")
    pairs = select(Line.speaker, Line.speaker_label).where(Line.recording_id == recording.id).distinct()
    speaker, label = next((pair for pair in db.exec(pairs) if (pair[1] or pair[0]) == name), (name, name))
    return {"speaker": speaker, "speaker_label": label}
