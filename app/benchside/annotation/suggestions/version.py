"""How an open studio learns that it should fetch the suggestions again."""

from sqlmodel import Session, col, func, select

from benchside.annotation.suggestions.store import is_current
from benchside.core.versions import version_of
from benchside.db.tables import Assignment, Dismissal, Suggestion
from benchside.recordings import exclusions


def for_studio(db: Session, recording_id: str, layer: str | None, assignment: Assignment | None) -> str:
    """It changes with the suggestions, this layer's dismissals, the assignment's terms and the exclusions."""
    current = is_current(recording_id)
    made = select(func.count(), func.max(col(Suggestion.created_at))).where(current)
    dismissed = select(func.count(), func.max(col(Dismissal.created_at))).select_from(Dismissal)
    dismissed = dismissed.join(Suggestion).where(current, Dismissal.layer == layer)
    terms = assignment and (assignment.stretch, assignment.shows_suggestions)
    excluded = exclusions.periods(db, recording_id)
    return version_of(repr((db.exec(made).one(), db.exec(dismissed).one(), terms, excluded)))
