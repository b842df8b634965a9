from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlmodel import Session, col, select

from benchside.analysis import audit
from benchside.analysis.checks import Fault
from benchside.analysis.items import Question
from benchside.db.tables import Finding, Item, ItemState
from benchside.questions import findings, hand_edits, screening_summary, second_model
from benchside.questions.screening_summary import ScreeningSummary
from benchside.recordings import service as recordings


@dataclass(frozen=True)
class AuditReport:
    questions: Sequence[Question]
    groups: dict[str, audit.GroupAudit]
    faults: Sequence[Fault]
    screening: ScreeningSummary | None
    by_hand: Collection[str] = ()  # the items with options that a person made, which no redraw touches

    @property
    def verdict(self) -> audit.Verdict:
        """The worst of the groups' verdicts."""
        return min((each.verdict for each in self.groups.values()), key=list(audit.Verdict).index)

    @property
    def counts(self) -> Counter[str]:
        return Counter(fault.check for fault in self.faults)

    @cached_property
    def to_redraw(self) -> list[Question]:
        """The items that a redraw would change. Only the method's own three-option items are redrawn."""
        ids = audit.items_to_redraw(self.groups, self.faults, self.by_hand)
        return [
            each
            for each in self.questions
            if each.id in ids and len(each.options) == 3 and each.checks is None
        ]

    @cached_property
    def spared(self) -> set[str]:
        """The items that would be redrawn, had a person not made their options."""
        if not self.by_hand:
            return set()
        return audit.items_to_redraw(self.groups, self.faults).intersection(self.by_hand)


def report(db: Session, project_id: str, states: Collection[ItemState] = findings.LIVE_STATES) -> AuditReport:
    recording_ids = [each.id for each in recordings.of_project(db, project_id)]
    by_revision = findings.questions_by_revision(db, recording_ids, states)
    questions, revisions = list(by_revision.values()), {id_: each.id for id_, each in by_revision.items()}
    ids, in_scope = set(revisions.values()), col(Item.recording_id).in_(recording_ids)
    rows = db.exec(select(Finding.item_id, Finding.check, Finding.message).join(Item).where(in_scope)).all()
    faults = [Fault(*row) for row in rows if row[0] in ids]
    by_hand = hand_edits.with_options_by_hand(db, in_scope)
    return replace(report_on(db, project_id, questions, revisions, faults), by_hand=by_hand)


def report_on(
    db: Session,
    project_id: str,
    questions: Sequence[Question],
    revisions: Mapping[str, str],
    faults: Sequence[Fault],
    hard_by: str = "",
) -> AuditReport:
    """`revisions` maps the id of each question's revision to the question's."""
    screening = screening_summary.summarise(db, project_id, revisions)
    screeners = screening.by_model if screening else ()
    groups = second_model.with_blind_scores(
        db, project_id, audit.audit(questions), revisions, screeners, hard_by
    )
    return AuditReport(questions, groups, faults, screening)
