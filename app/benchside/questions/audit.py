from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.analysis import audit
from benchside.analysis.checks import Fault
from benchside.analysis.items import Question
from benchside.db.tables import Finding, Item, ItemState
from benchside.questions import findings
from benchside.recordings import service as recordings


@dataclass(frozen=True)
class AuditReport:
    questions: Sequence[Question]
    groups: dict[str, audit.GroupAudit]
    faults: Sequence[Fault]

    @property
    def counts(self) -> Counter[str]:
        return Counter(fault.check for fault in self.faults)

    @property
    def to_redraw(self) -> list[Question]:
        """The items that a redraw would change. Only the method's own three-option items are redrawn."""
        ids = audit.items_to_redraw(self.groups, self.faults)
        return [
            each
            for each in self.questions
            if each.id in ids and len(each.options) == 3 and each.checks is None
        ]


def report(db: Session, project_id: str, states: Collection[ItemState] = findings.LIVE_STATES) -> AuditReport:
    recording_ids = [each.id for each in recordings.of_project(db, project_id)]
    questions = findings.load_questions(db, recording_ids, states)
    ids = {each.id for each in questions}
    query = select(Finding.item_id, Finding.check, Finding.message).join(Item)
    rows = db.exec(query.where(col(Item.recording_id).in_({each.recording for each in questions})))
    return AuditReport(questions, audit.audit(questions), [Fault(*row) for row in rows if row[0] in ids])
