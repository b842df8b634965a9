"""The stretches of a recording that are kept out of every request, question and export."""

import math
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, bindparam, false
from sqlmodel import Session, col, or_, select

from benchside.core.errors import InputError
from benchside.core.times import Period, merged
from benchside.core.wording import clock, optional_text, typed_seconds
from benchside.db import insert
from benchside.db.tables import Account, Exclusion, Line, Recording, Span
from benchside.formats.withheld import Withheld
from benchside.projects import activity
from benchside.recordings.locks import lock_recording

MAX_NOTE = 500
END_TOLERANCE = 1.0  # seconds; a player and a file may disagree a little on where the recording ends

_IS_OWN = Exclusion.recording_id == bindparam("recording")
_OWN = select(Exclusion).where(_IS_OWN).order_by(col(Exclusion.start), col(Exclusion.end))
_PASSAGES_ABOUT_ONE = (
    select(Span.start, Span.end)
    .join(Recording, col(Recording.id) == Span.recording_id)
    .join(Exclusion, col(Exclusion.recording_id) == Recording.interview_of_id)
    .where(Recording.id == bindparam("recording"), col(Span.deleted_at).is_(None), Span.start < Span.end)
    .where(col(Span.reference_start) < Exclusion.end)
    .where(or_(col(Span.reference_end) > Exclusion.start, col(Span.reference_start) >= Exclusion.start))
)
_PERIODS = select(Exclusion.start, Exclusion.end).where(_IS_OWN).union_all(_PASSAGES_ABOUT_ONE)


def of_recording(db: Session, recording_id: str) -> Sequence[Exclusion]:
    return db.exec(_OWN, params={"recording": recording_id}).all()


def periods(db: Session, recording_id: str) -> list[Period]:
    """The excluded stretches in order, with those that overlap or meet joined.

    An interview also has each passage that is about an excluded moment of its experiment.
    """
    return merged(map(Period._make, db.execute(_PERIODS, {"recording": recording_id})))


def withheld(db: Session, recording_id: str) -> Withheld:
    if not (excluded := periods(db, recording_id)):
        return Withheld()
    lines = [(Period(line.start, line.end), line.words) for line in lines_in(db, recording_id, excluded)]
    spans = select(Span.start, Span.end).where(Span.recording_id == recording_id, Span.quote != "")
    spans = spans.where(col(Span.deleted_at).is_(None), _overlaps(Span, excluded))
    speech = merged([*excluded, *(period for period, words in lines if not words)])
    quoted = merged([*excluded, *(period for period, _ in lines), *map(Period._make, db.exec(spans))])
    return Withheld(excluded, speech, quoted)


def lines_in(db: Session, recording_id: str, excluded: Sequence[Period]) -> Sequence[Line]:
    query = select(Line).where(Line.recording_id == recording_id, _overlaps(Line, excluded))
    return db.exec(query.order_by(col(Line.position))).all()


def _overlaps(table: type[Line | Span], excluded: Sequence[Period]) -> ColumnElement[bool]:
    start, end = col(table.start), col(table.end)
    return or_(false(), *((start < each.end) & (end > each.start) for each in excluded))


def affected(db: Session, recording_ids: Collection[str]) -> set[str]:
    """Those of the recordings that have an excluded stretch, or an interview with one."""
    marked = db.exec(select(Recording.id, Recording.interview_of_id).join(Exclusion).distinct())
    return {id_ for pair in marked for id_ in pair if id_}.intersection(recording_ids)


def add(db: Session, actor: Account, recording: Recording, start: str, end: str, note: str) -> Exclusion:
    """A stretch that is marked twice is stored once."""
    period, note = _checked_period(recording, start, end), optional_text(note, "The note", MAX_NOTE)
    lock_recording(db, recording)
    for each in of_recording(db, recording.id):
        if (each.start, each.end) == period:
            each.note = each.note or note
            return each
    activity.log_on_recording(db, actor, recording, "excluded the stretch", described(period))
    row = Exclusion(recording_id=recording.id, author_id=actor.id, note=note, **period._asdict())
    return insert(db, row)


def remove(db: Session, actor: Account, recording: Recording, exclusion_id: str) -> Exclusion | None:
    """Return the stretch, unless it was taken away before."""
    lock_recording(db, recording)
    found = next((each for each in of_recording(db, recording.id) if each.id == exclusion_id), None)
    if found:
        db.delete(found)
        period = Period(found.start, found.end)
        activity.log_on_recording(db, actor, recording, "stopped excluding the stretch", described(period))
    return found


def described(period: Period) -> str:
    return f"{clock(period.start)}–{clock(math.ceil(period.end))}"


def _checked_period(recording: Recording, typed_start: str, typed_end: str) -> Period:
    start, end = _checked_time(typed_start, "start"), _checked_time(typed_end, "end")
    if end <= start:
        raise InputError(f"The stretch must end after it starts, at {clock(start)}.")
    if recording.duration and (start >= recording.duration or end > recording.duration + END_TOLERANCE):
        last = clock(math.ceil(recording.duration))
        raise InputError(f"The stretch must lie within the recording, which ends at {last}.")
    return Period(start, end)


def _checked_time(typed: str, name: str) -> float:
    if not typed.strip():
        raise InputError(f"The stretch has no {name}. Write seconds, as in 98, or a time, as in 1:38.")
    return typed_seconds(typed)
