"""All that has happened to an item, with what each revision changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.analysis.options import ordered_options
from benchside.db.tables import Account, Comment, HumanAnswer, Item, Review, ReviewStep, Revision
from benchside.questions.review import steps

_KINDS = {
    Revision: "revision",
    Review: "review",
    Comment: "comment",
    HumanAnswer: "answer",
    ReviewStep: "return",
}
_CHANGES = {"equal": "kept", "insert": "removed", "delete": "added"}


class DiffPart(NamedTuple):
    change: str  # kept, removed or added
    text: str


@dataclass(frozen=True)
class HistoryEvent:
    row: Revision | Review | Comment | HumanAnswer | ReviewStep
    who: str | None  # none for a model, an import or an account that has gone
    differences: dict[str, list[DiffPart]]  # by the name of the field

    @property
    def options(self) -> list[str]:
        return shown_options(self.row) if isinstance(self.row, Revision) else []

    @property
    def is_standing_vote(self) -> bool:
        return isinstance(self.row, Review) and self.row.is_standing

    @property
    def kind(self) -> str:
        return _KINDS[type(self.row)]


def of_item(db: Session, item: Item, member_ids: Sequence[str]) -> list[HistoryEvent]:
    """The newest event comes first. Comments and answers are those of all the members of the item's set."""
    query = select(Revision).where(Revision.item_id == item.id)
    revisions = db.exec(query.order_by(col(Revision.number))).all()
    ids, item_steps = [revision.id for revision in revisions], steps.of_item(db, item)
    by_number = {revision.number: revision for revision in revisions}
    bases = [by_number.get(item_steps.based_on(number)) for number in by_number]
    rows: list[Review | HumanAnswer | Comment | ReviewStep] = [
        *item_steps.returns,
        *db.exec(select(Review).where(col(Review.revision_id).in_(ids))),
        *db.exec(select(HumanAnswer).join(Revision).where(col(Revision.item_id).in_(member_ids))),
        *db.exec(select(Comment).where(col(Comment.item_id).in_(member_ids))),
    ]
    names: dict[str | None, str] = dict(db.exec(select(Account.id, Account.name)).all())
    events = [
        HistoryEvent(new, names.get(new.author_id), dict(_changed_fields(old, new)) if old else {})
        for old, new in zip(bases, revisions, strict=True)
    ]
    events += [HistoryEvent(row, names.get(row.account_id), {}) for row in rows]
    return sorted(events, key=lambda event: event.row.created_at, reverse=True)


def without_others_views(events: Sequence[HistoryEvent], reader_id: str) -> list[HistoryEvent]:
    """A comment, or a vote on an earlier wording, would sway a reviewer as much as a vote on this one."""
    return [
        event
        for event in events
        if not isinstance(event.row, Review | Comment) or event.row.account_id == reader_id
    ]


def shown_options(revision: Revision) -> list[str]:
    """The desk shows the answer first, except in a contrast set, where every option is an answer."""
    return _with_answer_at(revision, _answer_place(revision))


def _answer_place(revision: Revision) -> int:
    return (revision.answer_position or 0) if revision.contrast_set else 0


def _with_answer_at(revision: Revision, place: int) -> list[str]:
    return ordered_options("", revision.answer, revision.distractors, place)[0]


def differences(old: str, new: str) -> list[DiffPart]:
    from rapidfuzz.distance import Indel  # imported late, since it would slow every start

    before, after = old.split(), new.split()
    # RapidFuzz lists insertions before deletions. Editing from new to old puts the removed words first.
    return [
        DiffPart(_CHANGES[tag], " ".join(before[old_start:old_end] or after[new_start:new_end]))
        for tag, new_start, new_end, old_start, old_end in Indel.opcodes(after, before).as_list()
    ]


def _changed_fields(old: Revision, new: Revision) -> Iterator[tuple[str, list[DiffPart]]]:
    """Joining or leaving a set moves the answer to another place, which is no change to its words."""
    moved = bool(old.contrast_set) != bool(new.contrast_set)
    old_options = _with_answer_at(old, _answer_place(new if moved else old))
    distractors = [
        f"Option {number + 2}" for number in range(max(len(old.distractors), len(new.distractors)))
    ]
    names = ["Answer 1", "Answer 2", "Answer 3"] if new.contrast_set else ["Answer", *distractors]
    for name, before, after in (
        ("Question", old.question, new.question),
        *zip_longest(names, old_options, shown_options(new)),
        ("Asked at", old.current_point, new.current_point),
        ("Quote", old.quote, new.quote),
        ("Cue", old.cue, new.cue),
        ("Rationale", old.rationale, new.rationale),
    ):
        if (before or "") != (after or ""):
            yield name, differences(before or "", after or "")
