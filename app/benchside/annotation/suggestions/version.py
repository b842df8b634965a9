"""How an open studio learns that it should fetch the suggestions again."""

from sqlmodel import Session, col, func, select

from benchside.annotation.suggestions.store import is_current
from benchside.db.tables import Dismissal, Suggestion


def version_of(db: Session, recording_id: str, layer: str | None) -> str:
    """It changes when suggestions come or go, and when this layer dismisses one or brings one back."""
    current = is_current(recording_id)
    made = select(func.count(), func.max(col(Suggestion.created_at))).where(current)
    dismissed = select(func.count(), func.max(col(Dismissal.created_at))).select_from(Dismissal)
    dismissed = dismissed.join(Suggestion).where(current, Dismissal.layer == layer)
    return " ".join(str(value) for query in (made, dismissed) for value in db.exec(query).one())
