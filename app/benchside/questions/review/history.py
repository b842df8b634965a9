"""All that has happened to an item, with what each revision changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.db.tables import Account, Comment, HumanAnswer, Item, Review, Revision

_KINDS = {Revision: "revision", Review: "review", Comment: "comment", HumanAnswer: "answer"}


class DiffPart(NamedTuple):
    change: str  # kept, removed or added
    text: str


@dataclass(frozen=True)
class HistoryEvent:
    row: Revision | Review | Comment | HumanAnswer
    who: str | None  # none for a model, an import or an account that has gone
    differences: dict[str, list[DiffPart]]  # by the name of the field

    @property
    def kind(self) -> str:
        return _KINDS[type(self.row)]


def of_item(db: Session, item: Item) -> list[HistoryEvent]:
    """Newest first."""
    revisions = db.exec(
        select(Revision).where(Revision.item_id == item.id).order_by(col(Revision.number))
    ).all()
    ids = [revision.id for revision in revisions]
    acts: list[Review | HumanAnswer | Comment] = [
        *db.exec(select(Review).where(col(Review.revision_id).in_(ids))),
        *db.exec(select(HumanAnswer).where(col(HumanAnswer.revision_id).in_(ids))),
        *db.exec(select(Comment).where(Comment.item_id == item.id)),
    ]
    names: dict[str | None, str] = dict(db.exec(select(Account.id, Account.name)).all())
    events = [
        HistoryEvent(new, names.get(new.author_id), dict(_changed_fields(old, new)) if old else {})
        for old, new in zip([None, *revisions], revisions, strict=False)
    ]
    events += [HistoryEvent(act, names.get(act.account_id), {}) for act in acts]
    return sorted(events, key=lambda event: event.row.created_at, reverse=True)


def differences(old: str, new: str) -> list[DiffPart]:
    """Word by word."""
    before, after, pieces = old.split(), new.split(), []
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, before, after, False).get_opcodes():
        if stop > start:
            pieces.append(DiffPart("kept" if tag == "equal" else "removed", " ".join(before[start:stop])))
        if new_stop > new_start and tag != "equal":
            pieces.append(DiffPart("added", " ".join(after[new_start:new_stop])))
    return pieces


def _changed_fields(old: Revision, new: Revision) -> Iterator[tuple[str, list[DiffPart]]]:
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
