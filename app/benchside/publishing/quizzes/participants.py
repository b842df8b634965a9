"""One person's way through a quiz. They are known only by a random cookie."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from sqlmodel import Session, col, func, or_, select, update

from benchside.analysis.items import CHOICE_TASK, STAGE1
from benchside.analysis.quiz_samples import Candidate, Content, deal
from benchside.core.errors import BenchsideError, ConflictError, InputError
from benchside.db import fetch, insert, lock_row
from benchside.db.tables import Item, Participant, Quiz, QuizAnswer, QuizItem, Release, Revision, now
from benchside.evaluation.plans import rotations
from benchside.projects.tokens import digest
from benchside.publishing.quizzes import questions
from benchside.publishing.quizzes.questions import QuizQuestion
from benchside.questions.service import ItemRevision
from benchside.releases import service as releases
from benchside.tasks.registry import TASKS

MAX_PARTICIPANTS = 1000
RESERVED_FOR = timedelta(hours=1)  # after which an unanswered question no longer counts as asked


@dataclass(frozen=True)
class Progress:
    """A question whose item has since been excluded or deleted is passed over."""

    release: Release
    answered: int
    remaining: list[tuple[QuizAnswer, ItemRevision]]

    @property
    def position(self) -> int | None:
        return self.remaining[0][0].position if self.remaining else None


def find(db: Session, quiz: Quiz, browser: str) -> Participant | None:
    return db.exec(select(Participant).filter_by(quiz_id=quiz.id, browser_hash=digest(browser))).first()


def begin(db: Session, quiz: Quiz, browser: str, *, is_member: bool) -> None:
    """A member of the project may know the answers, so theirs start as left out."""
    if not browser:
        raise InputError(
            "The quiz needs a cookie to keep your place. Allow cookies, then open the link again."
        )
    # People who begin together take turns, so that each is dealt what the others were not.
    lock_row(db, Quiz, quiz.id)
    if find(db, quiz, browser):
        return
    count = db.exec(select(func.count()).where(Participant.quiz_id == quiz.id)).one()
    if count >= MAX_PARTICIPANTS:
        raise ConflictError(f"This quiz is full: one link takes {MAX_PARTICIPANTS:,} people.")
    person = Participant(quiz_id=quiz.id, browser_hash=digest(browser), number=count + 1, left_out=is_member)
    dealt = deal(sample(db, quiz), quiz.questions_each, _times_asked(db, quiz), _seen(db, person), Random())
    if not dealt:
        raise ConflictError("This quiz has no questions left that are new to you.")
    insert(db, person)
    db.add_all(
        QuizAnswer(participant_id=person.id, quiz_item_id=each.id, position=position)
        for position, each in enumerate(dealt, 1)
    )


def sample(db: Session, quiz: Quiz) -> list[Candidate]:
    """The quiz's items that can still be asked."""
    drawn = {each.revision_id: each for each in db.exec(select(QuizItem).filter_by(quiz_id=quiz.id))}
    return [
        _candidate(drawn[revision.id], item, revision)
        for item, revision in releases.items_of(db, fetch(db, Release, quiz.release_id), list(drawn))
    ]


def _candidate(drawn: QuizItem, item: Item, revision: Revision) -> Candidate:
    clip = revision.window or revision.reference if item.group == STAGE1 else None
    content = Content(
        item.recording_id, [revision.answer, *revision.distractors], clip, revision.current_point
    )
    return Candidate(drawn.id, item.group, drawn.cluster, content=content)


def _times_asked(db: Session, quiz: Quiz) -> Counter[str]:
    counts = or_(col(QuizAnswer.letter).is_not(None), Participant.created_at > now() - RESERVED_FOR)
    query = select(QuizAnswer.quiz_item_id).join(Participant)
    return Counter(db.exec(query.where(Participant.quiz_id == quiz.id, ~col(Participant.left_out), counts)))


def _seen(db: Session, person: Participant) -> list[Candidate]:
    """The items that the same browser was dealt at other links."""
    query = select(QuizItem, Item, Revision).select_from(Participant).join(QuizAnswer).join(QuizItem)
    query = query.join(Revision).join(Item).where(Participant.browser_hash == person.browser_hash)
    return [_candidate(*row) for row in db.exec(query)]


def progress(db: Session, quiz: Quiz, person: Participant) -> Progress:
    query = (
        select(QuizAnswer, QuizItem.revision_id).join(QuizItem).where(QuizAnswer.participant_id == person.id)
    )
    dealt = db.exec(query.order_by(col(QuizAnswer.position))).all()
    waiting = {revision_id: each for each, revision_id in dealt if each.letter is None}
    release = fetch(db, Release, quiz.release_id)
    items = {each.revision.id: each for each in releases.items_of(db, release, list(waiting))}
    remaining = [(each, items[id_]) for id_, each in waiting.items() if id_ in items]
    return Progress(release, len(dealt) - len(waiting), remaining)


def current_question(db: Session, so_far: Progress) -> QuizQuestion | None:
    """None while its video is not there. The cause would name a recording, so only the job tells it."""
    try:
        question = questions.of_item(db, so_far.release, so_far.remaining[0][1])
    except BenchsideError:
        return None
    return question if question.video.exists() else None


def answer(db: Session, quiz: Quiz, person: Participant, position: int, letter: str) -> None:
    """Only the first answer to the current question is stored. Any other was sent twice, or is stale."""
    so_far = progress(db, quiz, person)
    if position != so_far.position:
        return
    waiting, item = so_far.remaining[0]
    [(options, key)] = rotations(TASKS[CHOICE_TASK], item, circular=False)
    if letter not in options:
        raise InputError("Choose one of the options.")
    unanswered = update(QuizAnswer).filter_by(id=waiting.id, letter=None)
    db.exec(unanswered.values(letter=letter, correct=letter == key, answered_at=now()))
