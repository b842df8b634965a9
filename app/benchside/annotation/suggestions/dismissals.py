"""Which suggestions a layer has turned down. A dismissal also holds for what replaces its suggestion."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from pydantic import BaseModel
from sqlalchemy import ColumnElement, delete
from sqlmodel import Session, col, select

from benchside.annotation.suggestions import store
from benchside.core.times import Period
from benchside.db.tables import Account, Dismissal, Recording, Suggestion


class DismissalChange(BaseModel):
    suggestion_id: str
    dismissed: bool


class Dismissed:
    """The suggestions that one layer has dismissed."""

    def __init__(self, db: Session, recording_id: str, layer: str | None, *only: ColumnElement[bool]) -> None:
        query = select(Suggestion).join(Dismissal).where(Suggestion.recording_id == recording_id, *only)
        rows = db.exec(query.where(Dismissal.layer == layer).order_by(col(Suggestion.start))).all()
        self._ids = {each.id for each in rows}
        self._replaced = [each for each in rows if each.replaced_at]
        self._starts = [each.start for each in self._replaced]

    def causes(self, suggestion: Suggestion) -> list[str]:
        """The ids under which it was dismissed: its own, and those of the suggestions that it replaced."""
        reach = 2 * (suggestion.end - suggestion.start)
        first = bisect_left(self._starts, suggestion.start - reach)
        near = self._replaced[first : bisect_right(self._starts, suggestion.end)]
        own = [suggestion.id] if suggestion.id in self._ids else []
        return own + [each.id for each in near if _is_same(each, suggestion)]


def apply(
    db: Session, recording: Recording, changes: Sequence[DismissalChange], layer: str | None, author: Account
) -> None:
    """A suggestion that is long gone is passed over, so that an edit which has waited does not fail."""
    for change in changes:
        if not (suggestion := store.find(db, recording, change.suggestion_id)):
            continue
        _remove(db, layer, [suggestion.id] if change.dismissed else _causes(db, suggestion, layer))
        if change.dismissed:
            db.add(Dismissal(suggestion_id=suggestion.id, layer=layer, author_id=author.id))
            db.flush()


def copy_to_layer(db: Session, recording_id: str, layer: str) -> None:
    """Give a new layer the dismissals that its annotator made in the agreed one."""
    theirs = select(Dismissal.suggestion_id).join(Suggestion).where(Suggestion.recording_id == recording_id)
    theirs = theirs.where(Dismissal.author_id == layer)
    agreed, own = (set(db.exec(theirs.where(Dismissal.layer == each))) for each in (None, layer))
    db.add_all(Dismissal(suggestion_id=each, layer=layer, author_id=layer) for each in agreed - own)


def _causes(db: Session, suggestion: Suggestion, layer: str | None) -> list[str]:
    overlaps = col(Suggestion.start) <= suggestion.end, col(Suggestion.end) >= suggestion.start
    return Dismissed(db, suggestion.recording_id, layer, *overlaps).causes(suggestion)


def _remove(db: Session, layer: str | None, suggestion_ids: Iterable[str]) -> None:
    named = col(Dismissal.suggestion_id).in_(suggestion_ids)
    db.connection().execute(delete(Dismissal).where(named, col(Dismissal.layer) == layer))


def _is_same(one: Suggestion, other: Suggestion) -> bool:
    """Whether both come from a model, or from one file, and each covers most of the other."""
    if one.imported != other.imported or (one.imported and one.source != other.source):
        return False
    first, second = Period(one.start, one.end), Period(other.start, other.end)
    return first == second or -first.distance(second) > max(first.width, second.width) / 2
