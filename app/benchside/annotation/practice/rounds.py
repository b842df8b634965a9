"""Setting practice rounds, and reading the lines and agreed spans of one."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from benchside.annotation import assignments, stretches
from benchside.annotation.practice.comparison import LabelledWords
from benchside.core.errors import InputError, NotFoundError
from benchside.core.times import Period, merged
from benchside.db import insert
from benchside.db.tables import IS_AGREED, Account, Line, PracticeRound, Recording, Span
from benchside.projects import activity
from benchside.projects.labels import current_names
from benchside.recordings import exclusions
from benchside.recordings.locks import lock_recording

MAX_MINUTES = 30
REMOVED = "This practice round has been removed."


class Material(NamedTuple):
    """What a round has today, on which its attempts are placed."""

    lines: list[Line]  # those that start within its stretch, and that no excluded stretch touches
    hidden: list[Period]  # the times of the lines that one does touch
    label_names: dict[str, str]  # each label's current name, by any name that it has had


def candidates(db: Session, project_id: str) -> Sequence[Recording]:
    """The recordings that have agreed spans. An interview has other labels, so it is left out."""
    spans = select(Span.id).where(Span.recording_id == Recording.id, IS_AGREED)
    query = select(Recording).filter_by(project_id=project_id, interview_of_id=None).where(spans.exists())
    return db.exec(query.order_by(col(Recording.name))).all()


def add(db: Session, actor: Account, project_id: str, recording_id: str, start: str, end: str) -> None:
    """A stretch that is set twice is stored once."""
    recording = next((each for each in candidates(db, project_id) if each.id == recording_id), None)
    if recording is None:
        raise InputError("Choose a recording that has agreed spans.")
    stretch = _checked_stretch(db, recording, start, end)
    lock_recording(db, recording)
    fields = {"recording_id": recording.id, **stretch._asdict()}
    if db.exec(select(PracticeRound).filter_by(**fields)).first():
        return
    practice = PracticeRound(**fields)
    if not agreed_words(db, practice, material_of(db, practice).lines):
        raise InputError(f"{recording.name} has no agreed spans within {exclusions.described(stretch)}.")
    insert(db, practice)
    activity.log_on_recording(db, actor, recording, "set the practice round", exclusions.described(stretch))


def _checked_stretch(db: Session, recording: Recording, start: str, end: str) -> Period:
    if not recording.transcript_version:
        raise InputError(f"The transcript of {recording.name} is not complete.")
    typed = stretches.parse(start, end) or stretches.WHOLE
    length = stretches.lengths(db, [recording]).get(recording.id, 0)
    stretch = stretches.fitted(db, typed, [recording])[recording.id] or Period(0, length)
    if stretch.width > MAX_MINUTES * 60:
        raise InputError(
            f"A practice round can be at most {MAX_MINUTES} minutes long. Ten is usually enough."
        )
    return stretch


def remove(db: Session, actor: Account, practice: PracticeRound) -> None:
    """Everyone's attempts go with it."""
    recording = db.get_one(Recording, practice.recording_id)
    lock_recording(db, recording)
    require_present(db, practice.id)
    period = exclusions.described(practice.stretch)
    activity.log_on_recording(db, actor, recording, "removed the practice round", period)
    db.delete(practice)


def of_project(db: Session, project_id: str) -> Sequence[tuple[PracticeRound, Recording]]:
    query = select(PracticeRound, Recording).join(Recording).where(Recording.project_id == project_id)
    return db.exec(query.order_by(col(PracticeRound.created_at))).all()


def find(db: Session, project_id: str, round_id: str) -> PracticeRound:
    query = select(PracticeRound).filter_by(id=round_id).join(Recording).filter_by(project_id=project_id)
    if practice := db.exec(query).first():
        return practice
    raise NotFoundError(REMOVED)


def require_present(db: Session, round_id: str) -> None:
    """Call this once its recording is locked, since the round may have been removed during the wait."""
    if not db.exec(select(PracticeRound.id).filter_by(id=round_id)).first():
        raise NotFoundError(REMOVED)


def labels_blind(db: Session, recording: Recording, account: Account) -> bool:
    """Whether it is assigned to them in a layer of their own, so that its agreed spans would sway them."""
    is_assigned = assignments.current_assignment(db, recording, account) is not None
    return is_assigned and assignments.layer_of(db, recording, account) is not None


def can_be_played(db: Session, recording: Recording) -> bool:
    """A browser is given the whole file, so a recording with an excluded stretch is not played at all."""
    return not exclusions.periods(db, recording.id)


def material_of(db: Session, practice: PracticeRound) -> Material:
    excluded = exclusions.lines_in(db, practice.recording_id, exclusions.periods(db, practice.recording_id))
    query = select(Line).filter_by(recording_id=practice.recording_id).order_by(col(Line.position))
    lines = db.exec(query.where(Line.start >= practice.start, Line.start < practice.end))
    private = {line.id for line in excluded}
    return Material(
        [line for line in lines if line.id not in private],
        merged(Period(line.start, line.end) for line in excluded),
        current_names(db, db.get_one(Recording, practice.recording_id).project_id),
    )


def agreed_words(db: Session, practice: PracticeRound, lines: Sequence[Line]) -> list[LabelledWords]:
    """The agreed spans that reach into these lines."""
    if not lines:
        return []
    first, last = aliased(Line), aliased(Line)
    query = (
        select(Span, first.position, last.position)
        .join(first, col(first.id) == Span.start_line_id)
        .join(last, col(last.id) == Span.end_line_id)
        .where(Span.recording_id == practice.recording_id, IS_AGREED)
        .where(first.position <= lines[-1].position, last.position >= lines[0].position)
    )
    return [
        LabelledWords((start, span.start_offset), (end, span.end_offset), span.labels)
        for span, start, end in db.exec(query)
    ]
