"""All that has happened to an item, with what each revision changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.accounts.models import Account
from benchside.questions.models import Item, Revision
from benchside.review.models import Attempt, Comment, Review


class Piece(NamedTuple):
    change: str  # kept, removed or added
    text: str


@dataclass(frozen=True)
class Event:
    row: Revision | Review | Comment | Attempt
    who: str | None  # none for a model, an import or an account that has gone
    differences: dict[str, list[Piece]]  # by the name of the field

    @property
    def kind(self) -> str:
        return type(self.row).__name__.lower()


def of(db: Session, item: Item) -> list[Event]:
    """Newest first."""
    revisions = db.exec(
        select(Revision).where(Revision.item_id == item.id).order_by(col(Revision.number))
    ).all()
    ids = [revision.id for revision in revisions]
    acts: list[Review | Attempt | Comment] = [
        *db.exec(select(Review).where(col(Review.revision_id).in_(ids))),
        *db.exec(select(Attempt).where(col(Attempt.revision_id).in_(ids))),
        *db.exec(select(Comment).where(Comment.item_id == item.id)),
    ]
    names: dict[str | None, str] = dict(db.exec(select(Account.id, Account.name)).all())
    events = [
        Event(new, names.get(new.author_id), dict(_changed_fields(old, new)) if old else {})
        for old, new in zip([None, *revisions], revisions, strict=False)
    ]
    events += [Event(act, names.get(act.account_id), {}) for act in acts]
    return sorted(events, key=lambda event: event.row.created_at, reverse=True)


def differences(old: str, new: str) -> list[Piece]:
    """Word by word."""
    before, after, pieces = old.split(), new.split(), []
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, before, after, False).get_opcodes():
        if stop > start:
            pieces.append(Piece("kept" if tag == "equal" else "removed", " ".join(before[start:stop])))
        if new_stop > new_start and tag != "equal":
            pieces.append(Piece("added", " ".join(after[new_start:new_stop])))
    return pieces


def _changed_fields(old: Revision, new: Revision) -> Iterator[tuple[str, list[Piece]]]:
    distractors = enumerate(zip_longest(old.distractors, new.distractors), 1)
    for name, before, after in (
        ("Question", old.question, new.question),
        ("Answer", old.answer, new.answer),
        *((f"Distractor {number}", *pair) for number, pair in distractors),
        ("Asked at", old.current_point, new.current_point),
        ("Quote", old.quote, new.quote),
        ("Cue", old.cue, new.cue),
        ("Rationale", old.rationale, new.rationale),
    ):
        if (before or "") != (after or ""):
            yield name, differences(before or "", after or "")
