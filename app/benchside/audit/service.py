from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.analysis import audit
from benchside.analysis.checks import Fault
from benchside.analysis.items import Question
from benchside.questions import checking
from benchside.questions.models import Finding, Item, ItemState
from benchside.recordings import service as recordings


@dataclass(frozen=True)
class Report:
    questions: Sequence[Question]
    groups: dict[str, audit.Group]
    faults: Sequence[Fault]

    @property
    def counts(self) -> Counter[str]:
        return Counter(fault.check for fault in self.faults)

    @property
    def offenders(self) -> list[Question]:
        """The items that a redraw would change: the method's, with the two distractors that it gives."""
        ids = audit.offenders(self.groups, self.faults)
        return [
            each
            for each in self.questions
            if each.id in ids and len(each.options) == 3 and each.checks is None
        ]


def report(db: Session, project_id: str, states: Collection[ItemState] = checking.LIVE) -> Report:
    questions = checking.plain_items(db, [each.id for each in recordings.of_project(db, project_id)], states)
    ids = {each.id for each in questions}
    found = select(Finding.item_id, Finding.check, Finding.message).join(Item)
    rows = db.exec(found.where(col(Item.recording_id).in_({each.recording for each in questions})))
    return Report(questions, audit.audit(questions), [Fault(*row) for row in rows if row[0] in ids])
