"""One person's attempts at a practice round."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.annotation.practice import rounds, spans
from benchside.annotation.practice.comparison import Comparison, compare
from benchside.core.errors import ForbiddenError, NotFoundError
from benchside.db import insert
from benchside.db.tables import Account, PracticeAttempt, PracticeRound, Recording, Role, now
from benchside.projects import activity, members
from benchside.recordings.locks import lock_recording


class Result(NamedTuple):
    attempt: PracticeAttempt
    comparison: Comparison


class Record(NamedTuple):
    """How far one person has come with one round."""

    person: Account
    results: list[Result]  # of their finished attempts, the earliest first
    unfinished: PracticeAttempt | None


def begin(db: Session, practice: PracticeRound, account: Account) -> PracticeAttempt:
    """An attempt that they have not finished goes on. A new one starts blank."""
    recording = db.get_one(Recording, practice.recording_id)
    lock_recording(db, recording)
    rounds.require_present(db, practice.id)
    refuse_if_blind(db, recording, account)
    theirs = {"practice_round_id": practice.id, "account_id": account.id}
    unfinished = db.exec(select(PracticeAttempt).filter_by(**theirs, finished_at=None)).first()
    return unfinished or insert(db, PracticeAttempt.model_validate(theirs))


def finish(db: Session, recording: Recording, attempt: PracticeAttempt, account: Account) -> None:
    lock_recording(db, recording)
    rounds.require_present(db, attempt.practice_round_id)
    db.refresh(attempt)
    if attempt.finished_at is None:
        attempt.finished_at = now()
        activity.log_on_recording(db, account, recording, "finished a practice round")


def find(db: Session, project_id: str, attempt_id: str) -> tuple[PracticeAttempt, PracticeRound, Recording]:
    query = select(PracticeAttempt, PracticeRound, Recording).select_from(PracticeAttempt)
    query = query.join(PracticeRound).join(Recording).where(Recording.project_id == project_id)
    if found := db.exec(query.where(PracticeAttempt.id == attempt_id)).first():
        return found
    raise NotFoundError(rounds.REMOVED)


def refuse_if_blind(db: Session, recording: Recording, account: Account) -> None:
    if rounds.labels_blind(db, recording, account):
        raise ForbiddenError(
            f"You label {recording.name} in a layer of your own, so you cannot practise on its agreed spans."
        )


def may_watch(db: Session, recording: Recording, account: Account) -> bool:
    """Whether they have begun a practice round of it, in which it is played."""
    theirs = select(PracticeAttempt.id).filter_by(account_id=account.id)
    has_begun = db.exec(theirs.join(PracticeRound).filter_by(recording_id=recording.id)).first() is not None
    return has_begun and rounds.can_be_played(db, recording)


def results(db: Session, practice: PracticeRound, attempts: Sequence[PracticeAttempt]) -> list[Result]:
    """They are worked out afresh, so mending an agreed span mends everyone's score."""
    if not attempts:
        return []
    material = rounds.material_of(db, practice)
    agreed = rounds.agreed_words(db, practice, material.lines)
    return [
        Result(each, compare(material.lines, spans.labelled_words(each, material), agreed))
        for each in attempts
    ]


def records(db: Session, practice: PracticeRound, people: Sequence[Account]) -> list[Record]:
    query = select(PracticeAttempt).filter_by(practice_round_id=practice.id)
    query = query.where(col(PracticeAttempt.account_id).in_([person.id for person in people]))
    attempts = db.exec(query.order_by(col(PracticeAttempt.created_at))).all()
    finished = results(db, practice, [each for each in attempts if each.finished_at])
    unfinished = {each.account_id: each for each in attempts if not each.finished_at}
    return [
        Record(
            person,
            [each for each in finished if each.attempt.account_id == person.id],
            unfinished.get(person.id),
        )
        for person in people
    ]


def of_person(
    db: Session, project_id: str, account: Account
) -> list[tuple[PracticeRound, Recording, Record]]:
    """The rounds that are open to them."""
    return [
        (practice, recording, records(db, practice, [account])[0])
        for practice, recording in rounds.of_project(db, project_id)
        if not rounds.labels_blind(db, recording, account)
    ]


def of_project(db: Session, project_id: str) -> list[tuple[PracticeRound, Recording, list[Record]]]:
    """Each round with the record of every annotator, and of anyone else who has tried it."""
    people = members.of_project(db, project_id)
    annotators = {person.id for person, role in people if role == Role.ANNOTATOR}

    def listed(practice: PracticeRound) -> list[Record]:
        everyone = records(db, practice, [person for person, _ in people])
        return [each for each in everyone if each.results or each.unfinished or each.person.id in annotators]

    return [
        (practice, recording, listed(practice)) for practice, recording in rounds.of_project(db, project_id)
    ]
