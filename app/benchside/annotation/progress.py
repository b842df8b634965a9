"""Where the labelling of a project stands. The number of queries does not depend on its size."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, func, or_, select

from benchside.annotation import stretches
from benchside.annotation.assignments import IS_MEMBER
from benchside.core.times import Period
from benchside.db.tables import Account, Assignment, Line, Membership, Recording, Span
from benchside.recordings.service import of_project as project_recordings


@dataclass(frozen=True)
class AnnotatorProgress:
    """One person's part in one recording."""

    person: Account
    current: bool
    done: bool
    spans: int  # in the layer that they work in, and in their stretch
    spans_outside: int
    stretch: Period | None
    shows_suggestions: bool
    was_offered_suggestions: bool


class Workload(NamedTuple):
    name: str
    done: int
    assigned: int
    seconds_done: float
    seconds: float  # both are 0 unless somebody has a stretch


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
    def finished(self) -> list[AnnotatorProgress]:
        """Those whose own layers are marked done."""
        return [annotator for annotator in self.annotators if annotator.done and self.has_separate_layers]

    @property
    def compared(self) -> list[AnnotatorProgress]:
        """Those who have finished, and were given some of the same time as another who has."""
        done = self.finished
        return [
            one
            for one in done
            if any(other is not one and stretches.overlap(one.stretch, other.stretch) for other in done)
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


def workloads(db: Session, recordings: Sequence[LabellingProgress]) -> list[Workload]:
    """Once there are stretches, a count of recordings no longer says how much is left, so time is added."""
    has_stretches = any(annotator.stretch for each in recordings for annotator in each.assigned)
    lengths = stretches.lengths(db, [each.recording for each in recordings]) if has_stretches else {}
    tasks = defaultdict(list)
    for each in recordings:
        for annotator in each.assigned:
            seconds = annotator.stretch.width if annotator.stretch else lengths.get(each.recording.id, 0)
            tasks[annotator.person.name].append((annotator.done, seconds))
    loads = []
    for name in sorted(tasks, key=str.casefold):
        every, finished = [time for _, time in tasks[name]], [time for done, time in tasks[name] if done]
        loads.append(Workload(name, len(finished), len(every), sum(finished), sum(every)))
    return loads


def of_recordings(db: Session, recordings: Sequence[Recording]) -> list[LabellingProgress]:
    assignees = _assignees(db, [recording.id for recording in recordings])
    spans, unsettled = _span_counts(db, list(assignees))
    partly_assigned = [key for key, people in assignees.items() if any(row.stretch for _, _, row in people)]
    outside = _spans_outside(db, partly_assigned) if partly_assigned else Counter()
    progress = []
    for recording in recordings:
        sizes, people = spans.get(recording.id, Counter()), assignees.get(recording.id, [])
        apart = sum(current for _, current, _ in people) > 1 or any(sizes)
        annotators = []
        for person, current, row in people:
            if current or sizes[person.id]:
                layer = person.id if apart else None
                annotators.append(_part(person, current, row, sizes[layer], outside[row.id, layer]))
        pending = sum(unsettled[recording.id, one.person.id] for one in annotators if one.current or one.done)
        progress.append(LabellingProgress(recording, annotators, apart, sizes.total() - sizes[None], pending))
    return progress


def _part(person: Account, current: bool, row: Assignment, spans: int, outside: int) -> AnnotatorProgress:
    return AnnotatorProgress(
        person=person,
        current=current,
        done=row.done_at is not None,
        spans=spans - outside,
        spans_outside=outside,
        stretch=row.stretch,
        shows_suggestions=row.shows_suggestions,
        was_offered_suggestions=row.was_offered_suggestions,
    )


def _spans_outside(db: Session, recording_ids: list[str]) -> Counter[tuple[str, str | None]]:
    """For each assignment and layer, count the spans that do not reach into its stretch."""
    first, last = aliased(Line), aliased(Line)
    is_outside = or_(
        func.coalesce(first.start, Span.start) >= Assignment.end,
        func.coalesce(last.start, Span.end) < Assignment.start,
    )
    query = (
        select(Assignment.id, Span.layer, func.count())
        .join(Span, col(Span.recording_id) == Assignment.recording_id)
        .outerjoin(first, col(first.id) == Span.start_line_id)
        .outerjoin(last, col(last.id) == Span.end_line_id)
        .where(col(Assignment.recording_id).in_(recording_ids), col(Assignment.start).is_not(None))
        .where(col(Span.deleted_at).is_(None), is_outside)
        .where(or_(col(Span.layer).is_(None), Span.layer == Assignment.account_id))
        .group_by(col(Assignment.id), col(Span.layer))
    )
    return Counter({(assignment_id, layer): count for assignment_id, layer, count in db.exec(query)})


def _assignees(db: Session, recording_ids: list[str]) -> dict[str, list[tuple[Account, bool, Assignment]]]:
    """For each recording: who has been assigned to it, whether they still are, and on what terms."""
    query = (
        select(Assignment, Account, Membership.id)
        .join(Account, col(Account.id) == Assignment.account_id)
        .join(Recording, col(Recording.id) == Assignment.recording_id)
        .outerjoin(Membership, IS_MEMBER)
        .where(col(Assignment.recording_id).in_(recording_ids))
    )
    assignees = defaultdict(list)
    for row, person, membership in db.exec(query.order_by(col(Account.login))):
        assignees[row.recording_id].append((person, bool(membership and not row.ended_at), row))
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
