"""People's corrections. Rewording, splitting, joining, adding and deleting all replace a run of lines.

Each says what its author saw, and is refused if that has changed. The page then merges it with the changes.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator
from sqlmodel import Session, col, select, update

from benchside.annotation.transcripts.service import lines_of
from benchside.core.errors import ConflictError, InputError
from benchside.core.text import normalise
from benchside.core.wording import required_text
from benchside.db.tables import Line, Recording
from benchside.formats.transcript import Word

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_CHANGED_ELSEWHERE = "This part of the transcript was changed somewhere else."


class SeenLine(BaseModel):
    """A line as its corrector saw it. What is left out is not compared."""

    id: UUID
    text: str
    speaker: str | None = None
    start: Seconds = 0
    end: Seconds = 0

    def matches(self, line: Line) -> bool:
        stored = {"text": line.text, "speaker": line.speaker_name, "start": line.start, "end": line.end}
        return all(getattr(self, name) == stored[name] for name in self.model_fields_set - {"id"})


class NewLine(BaseModel):
    id: UUID
    text: str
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
    """A line is added or deleted with a neighbour, so only an empty transcript makes a side empty."""

    before: list[SeenLine]
    after: list[NewLine]
    next: SeenLine | None = None  # the line that followed


class SpeakerChange(BaseModel):
    speaker: str | None
    line_ids: list[str]
    seen: list[tuple[str | None, Seconds, Seconds]] | None = None  # each line's speaker, start and end


class ReplacedLines(NamedTuple):
    """Some lines as they were, and the lines that replace them."""

    before: Sequence[Line]
    after: Sequence[Line]

    @property
    def retimed_ids(self) -> list[str]:
        """The lines that kept their text and were given other times."""
        times = {(line.id, line.text): (line.start, line.end) for line in self.before}
        return [
            line.id
            for line in self.after
            if times.get((line.id, line.text)) not in (None, (line.start, line.end))
        ]


def correct(db: Session, recording: Recording, correction: Correction) -> ReplacedLines:
    old = _require_unchanged(db, recording, correction)
    before = [Line.model_validate(line.model_dump()) for line in old]
    first, language = (old[0].position, old[0].language) if old else (0, None)
    unused = {line.id: line for line in old}
    if growth := len(correction.after) - len(old):
        later = col(Line.recording_id) == recording.id, col(Line.position) >= first + len(old)
        db.exec(update(Line).where(*later).values(position=Line.position + growth))
    lines = []
    for position, new in enumerate(correction.after, first):
        line = unused.pop(str(new.id), None) or _new_line(db, recording, new, language)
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
    if change.seen is not None:
        stored = {
            line.id: (line.speaker_name, line.start, line.end)
            for line in db.exec(select(Line).where(*chosen))
        }
        if [stored.get(line_id) for line_id in change.line_ids] != change.seen:
            raise ConflictError(_CHANGED_ELSEWHERE)
    db.exec(update(Line).where(*chosen).values(_speaker_fields(db, recording, change.speaker)))


def _require_unchanged(db: Session, recording: Recording, correction: Correction) -> Sequence[Line]:
    seen = correction.before
    first = db.get(Line, str(seen[0].id)) if seen else None
    position = first.position if first else 0
    found = lines_of(db, recording.id, range(position, position + len(seen) + 1))
    lines, following = found[: len(seen)], [line.id for line in found[len(seen) :]]
    unchanged = [line.id for line in lines] == [str(each.id) for each in seen] and all(
        map(SeenLine.matches, seen, lines)
    )
    # Two people may add a line at one place, and the second must then go where its time says.
    if "next" in correction.model_fields_set and len(correction.after) > len(seen):
        unchanged &= following == ([str(correction.next.id)] if correction.next else [])
    if not (seen and correction.after):
        unchanged &= position == 0 and not following
    if not unchanged:
        raise ConflictError(_CHANGED_ELSEWHERE)
    return lines


def _new_line(db: Session, recording: Recording, new: NewLine, language: str | None) -> Line:
    if db.get(Line, str(new.id)):
        raise ConflictError(_CHANGED_ELSEWHERE)
    fields = {"id": str(new.id), "recording_id": recording.id, "position": 0, "language": language}
    return Line.model_validate(new.model_dump() | fields | _speaker_fields(db, recording, new.speaker))


def _speaker_fields(db: Session, recording: Recording, name: str | None) -> dict[str, str | None]:
    """Files know a speaker by an id and a label. A new name serves as both."""
    if name is None:
        return {"speaker": None, "speaker_label": None}
    name = required_text(name, "A speaker's name")
    pairs = select(Line.speaker, Line.speaker_label).where(Line.recording_id == recording.id).distinct()
    speaker, label = next((pair for pair in db.exec(pairs) if (pair[1] or pair[0]) == name), (name, name))
    return {"speaker": speaker, "speaker_label": label}
