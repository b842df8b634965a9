"""Making, finding and revoking a quiz's link."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from sqlmodel import Session, col, select

from benchside.analysis.items import CHOICE_TASK
from benchside.analysis.quiz_samples import Candidate, draw
from benchside.core.errors import InputError, NotFoundError
from benchside.core.grouping import grouped
from benchside.core.wording import counted
from benchside.db import insert
from benchside.db.tables import Account, Project, Quiz, QuizItem, Release, now
from benchside.evaluation.leaderboard.scope import NO_SET, items_of
from benchside.projects import activity, bins
from benchside.projects.tokens import digest
from benchside.publishing.quizzes import cutting
from benchside.tasks.registry import TASKS

MAX_QUESTIONS, MAX_SAMPLE, MAX_DAYS = 100, 500, 90


class NotOpenError(NotFoundError):
    """No quiz can be taken at this link."""


def make(db: Session, actor: Account, release: Release, questions: int, sample_size: int, days: int) -> str:
    """Return the link's token, which is not kept. Whatever would stop the job is refused at once."""
    _check_range("The number of questions", questions, 1, MAX_QUESTIONS)
    _check_range("The size of the sample", sample_size, questions, MAX_SAMPLE)
    _check_range("The number of days", days, 1, MAX_DAYS)
    candidates = _candidates(db, release)
    if not candidates:
        raise InputError(f"The release {release.name} has no multiple-choice item of your own to ask.")
    if questions > (most := len({each.cluster for each in candidates})):
        raise InputError(
            f"One person can be asked at most {counted(most, 'question')} of {release.name}, since items of "
            "one span or contrast set give each other away. Ask fewer."
        )
    sample, token = draw(candidates, sample_size, questions, Random()), secrets.token_urlsafe()
    quiz = Quiz(
        project_id=release.project_id,
        release_id=release.id,
        token_hash=digest(token),
        questions_each=questions,
        expires_at=now() + timedelta(days=days),
    )
    cutting.videos_of(db, release, [each.id for each in sample])
    insert(db, quiz)
    db.add_all(QuizItem(quiz_id=quiz.id, revision_id=each.id, cluster=each.cluster) for each in sample)
    cutting.start(db, quiz)
    activity.log(db, actor, release.project_id, "made a quiz link")
    return token


def _check_range(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"{what} must be from {least} to {most}.")


def _candidates(db: Session, release: Release) -> list[Candidate]:
    """The leaderboard's clusters, each named after one of its items so that all links agree on the name."""
    items, _, _ = items_of(db, release.project_id, release.id, TASKS[CHOICE_TASK], None)
    ids = items.revision_ids
    return [
        Candidate(
            ids[at], items.groups[at], min(ids[cluster]), None if items.sets[at] == NO_SET else items.sets[at]
        )
        for cluster in grouped(range(len(items)), lambda at: items.clusters[at]).values()
        for at in cluster
    ]


def of_release(db: Session, release: Release) -> Sequence[Quiz]:
    return db.exec(select(Quiz).filter_by(release_id=release.id).order_by(col(Quiz.created_at).desc())).all()


def get(db: Session, release: Release, quiz_id: str) -> Quiz:
    quiz = db.get(Quiz, quiz_id)
    if quiz is None or quiz.release_id != release.id:
        raise NotFoundError("This release has no such quiz.")
    return quiz


def revoke(db: Session, actor: Account, quiz: Quiz) -> None:
    """The answers that were given still count."""
    if not quiz.revoked:
        quiz.revoked = True
        cutting.stop(db, quiz)
        activity.log(db, actor, quiz.project_id, "revoked a quiz link")


def find_open(db: Session, token: str) -> Quiz:
    """The messages are for strangers, so they name nothing."""
    quiz = db.exec(select(Quiz).filter_by(token_hash=digest(token))).first()
    if quiz is None:
        raise NotOpenError("There is no quiz at this address. Check that you have the whole link.")
    in_use = select(Release.id).join(Project).where(Release.id == quiz.release_id, bins.IS_IN_USE)
    if quiz.revoked or not db.exec(in_use).first():
        raise NotOpenError("This link has been revoked. Any answers that you gave were saved.")
    if quiz.has_expired:
        raise NotOpenError("This link has expired. Any answers that you gave were saved.")
    return quiz
