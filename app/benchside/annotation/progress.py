"""Where the labelling of a project stands. The number of queries does not depend on its size."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy
from sqlmodel import Session, and_, col, func, select

from benchside.annotation.assignments import STILL_A_MEMBER
from benchside.db.tables import Account, Assignment, Membership, Recording, Span
from benchside.recordings import service as recordings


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
    shares: list[AnnotatorProgress]  # by name, with those who have left a layer behind
    apart: bool
    layered: int  # spans in annotators' layers
    unsettled: int  # those of them that await adjudication

    @property
    def assigned(self) -> list[AnnotatorProgress]:
        return [share for share in self.shares if share.current]

    @property
    def counted(self) -> list[AnnotatorProgress]:
        """A layer that was left unfinished is kept, but not adjudicated."""
        return [share for share in self.shares if share.current or share.done] or self.shares

    @property
    def settled(self) -> bool:
        return self.layered > 0 and not self.unsettled and all(share.done for share in self.assigned)

    @property
    def finished(self) -> list[Account]:
        """Those whose layers can be compared."""
        return [share.person for share in self.shares if share.done and self.apart]


def of_project(db: Session, project_id: str) -> list[LabellingProgress]:
    return of_recordings(db, recordings.of_project(db, project_id))


def of_recording(db: Session, recording: Recording) -> LabellingProgress:
    return of_recordings(db, [recording])[0]


def of_person(db: Session, project_id: str, person: Account) -> list[tuple[Recording, AnnotatorProgress]]:
    """What is still to do comes first."""
    theirs = [
        (each.recording, share)
        for each in of_project(db, project_id)
        for share in each.assigned
        if share.person.id == person.id
    ]
    return sorted(theirs, key=lambda pair: pair[1].done)


def workloads(recordings: Sequence[LabellingProgress]) -> list[tuple[str, int, int]]:
    """Each person's name, how many recordings they have done, and how many they have."""
    shares = [share for each in recordings for share in each.assigned]
    given = Counter(each.person.name for each in shares)
    done = Counter(each.person.name for each in shares if each.done)
    return [(name, done[name], given[name]) for name in sorted(given, key=str.casefold)]


def of_recordings(db: Session, chosen: Sequence[Recording]) -> list[LabellingProgress]:
    given = _given(db, [recording.id for recording in chosen])
    spans, unsettled = _counts(db, list(given))
    found = []
    for recording in chosen:
        own, rows = spans.get(recording.id, Counter()), given.get(recording.id, [])
        apart = sum(current for _, current, _ in rows) > 1 or any(own)
        shares = [
            AnnotatorProgress(person, current, done, own[person.id if apart else None])
            for person, current, done in rows
            if current or own[person.id]
        ]
        waiting = sum(unsettled[recording.id, each.person.id] for each in shares if each.current or each.done)
        found.append(LabellingProgress(recording, shares, apart, own.total() - own[None], waiting))
    return found


def _given(db: Session, recording_ids: list[str]) -> dict[str, list[tuple[Account, bool, bool]]]:
    """Each recording's people, whether it is still theirs, and whether they are done."""
    query = (
        select(Assignment, Account, Membership.id)
        .join(Account, col(Account.id) == Assignment.account_id)
        .join(Recording, col(Recording.id) == Assignment.recording_id)
        .outerjoin(Membership, STILL_A_MEMBER)
        .where(col(Assignment.recording_id).in_(recording_ids))
    )
    given = defaultdict(list)
    for each, person, membership in db.exec(query.order_by(col(Account.login))):
        given[each.recording_id].append((person, bool(membership and not each.ended_at), bool(each.done_at)))
    return given


def _counts(
    db: Session, recording_ids: list[str]
) -> tuple[dict[str, Counter[str | None]], Counter[tuple[str, str | None]]]:
    """The spans of each layer, and those not yet settled. A layer of deleted spans is there, with none."""
    alive = col(Span.deleted_at).is_(None)
    waiting = and_(alive, col(Span.settled_version).is_distinct_from(Span.version))
    layer = col(Span.recording_id), col(Span.layer)
    query = sqlalchemy.select(*layer, func.count().filter(alive), func.count().filter(waiting))
    query = query.where(col(Span.recording_id).in_(recording_ids)).group_by(*layer)
    spans: dict[str, Counter[str | None]] = defaultdict(Counter)
    unsettled: Counter[tuple[str, str | None]] = Counter()
    for recording_id, name, count, left in db.connection().execute(query):
        spans[recording_id][name], unsettled[recording_id, name] = count, left
    return spans, unsettled
