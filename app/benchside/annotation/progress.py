"""Where the labelling of a project stands. The number of queries does not depend on its size."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy
from sqlmodel import Session, and_, col, func, or_, select

from benchside.annotation.assignments import IS_MEMBER
from benchside.db.tables import Account, Assignment, Membership, Recording, Span
from benchside.recordings.service import of_project as project_recordings


@dataclass(frozen=True)
class AnnotatorProgress:
    """One person's part in one recording."""

    person: Account
    current: bool
    done: bool
    spans: int  # in the layer that they work in


@dataclass(frozen=True)
class LabellingProgress:
    recording: Recording
    annotators: list[AnnotatorProgress]  # sorted by name, including former annotators who left a layer
    has_separate_layers: bool  # whether the annotators work in separate layers
    layer_spans: int  # spans in annotators' layers
    unsettled: int  # how many await adjudication, with those that were deleted after a ruling

    @property
    def assigned(self) -> list[AnnotatorProgress]:
        return [annotator for annotator in self.annotators if annotator.current]

    @property
    def to_adjudicate(self) -> list[AnnotatorProgress]:
        """The annotators whose layers are adjudicated. A layer that was left unfinished is only kept."""
        return [
            annotator for annotator in self.annotators if annotator.current or annotator.done
        ] or self.annotators

    @property
    def can_be_adjudicated(self) -> bool:
        return bool(self.layer_spans or self.unsettled)

    @property
    def settled(self) -> bool:
        return (
            self.layer_spans > 0 and not self.unsettled and all(annotator.done for annotator in self.assigned)
        )

    @property
    def finished(self) -> list[Account]:
        """The people whose layers can be compared."""
        return [
            annotator.person for annotator in self.annotators if annotator.done and self.has_separate_layers
        ]


def of_project(db: Session, project_id: str) -> list[LabellingProgress]:
    return of_recordings(db, project_recordings(db, project_id))


def of_recording(db: Session, recording: Recording) -> LabellingProgress:
    return of_recordings(db, [recording])[0]


def of_person(db: Session, project_id: str, person: Account) -> list[tuple[Recording, AnnotatorProgress]]:
    """A person's assigned recordings, with the unfinished ones first."""
    assigned = [
        (each.recording, annotator)
        for each in of_project(db, project_id)
        for annotator in each.assigned
        if annotator.person.id == person.id
    ]
    return sorted(assigned, key=lambda pair: pair[1].done)


def workloads(recordings: Sequence[LabellingProgress]) -> list[tuple[str, int, int]]:
    """Each person's name, how many recordings they have done, and how many they have."""
    annotators = [annotator for each in recordings for annotator in each.assigned]
    totals = Counter(each.person.name for each in annotators)
    done = Counter(each.person.name for each in annotators if each.done)
    return [(name, done[name], totals[name]) for name in sorted(totals, key=str.casefold)]


def of_recordings(db: Session, recordings: Sequence[Recording]) -> list[LabellingProgress]:
    assignees = _assignees(db, [recording.id for recording in recordings])
    spans, unsettled = _span_counts(db, list(assignees))
    progress = []
    for recording in recordings:
        sizes, people = spans.get(recording.id, Counter()), assignees.get(recording.id, [])
        apart = sum(current for _, current, _ in people) > 1 or any(sizes)
        annotators = [
            AnnotatorProgress(person, current, done, sizes[person.id if apart else None])
            for person, current, done in people
            if current or sizes[person.id]
        ]
        pending = sum(unsettled[recording.id, one.person.id] for one in annotators if one.current or one.done)
        progress.append(LabellingProgress(recording, annotators, apart, sizes.total() - sizes[None], pending))
    return progress


def _assignees(db: Session, recording_ids: list[str]) -> dict[str, list[tuple[Account, bool, bool]]]:
    """For each recording: who has been assigned to it, whether they still are, and whether they are done."""
    query = (
        select(Assignment, Account, Membership.id)
        .join(Account, col(Account.id) == Assignment.account_id)
        .join(Recording, col(Recording.id) == Assignment.recording_id)
        .outerjoin(Membership, IS_MEMBER)
        .where(col(Assignment.recording_id).in_(recording_ids))
    )
    assignees = defaultdict(list)
    for row, person, membership in db.exec(query.order_by(col(Account.login))):
        assignees[row.recording_id].append((person, bool(membership and not row.ended_at), bool(row.done_at)))
    return assignees


def _span_counts(
    db: Session, recording_ids: list[str]
) -> tuple[dict[str, Counter[str | None]], Counter[tuple[str, str | None]]]:
    """Count each layer's spans, and its unsettled ones. A layer of deleted spans has a count of 0."""
    undeleted = col(Span.deleted_at).is_(None)
    ruled = col(Span.settled_version)
    pending = and_(or_(undeleted, ruled.is_not(None)), ruled.is_distinct_from(Span.version))
    layer = col(Span.recording_id), col(Span.layer)
    query = sqlalchemy.select(*layer, func.count().filter(undeleted), func.count().filter(pending))
    query = query.where(col(Span.recording_id).in_(recording_ids)).group_by(*layer)
    spans: dict[str, Counter[str | None]] = defaultdict(Counter)
    unsettled: Counter[tuple[str, str | None]] = Counter()
    for recording_id, layer_id, count, pending_count in db.connection().execute(query):
        spans[recording_id][layer_id], unsettled[recording_id, layer_id] = count, pending_count
    return spans, unsettled
