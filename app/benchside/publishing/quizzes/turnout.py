"""Who has taken a quiz, for its owner. No score is given, so that nobody is left out for theirs."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from sqlmodel import Session, col, select

from benchside.core.errors import NotFoundError
from benchside.core.grouping import grouped
from benchside.db.tables import Account, Job, Participant, Quiz, QuizAnswer
from benchside.projects import activity
from benchside.publishing.quizzes import cutting, participants


@dataclass(frozen=True)
class Effort:
    participant: Participant
    answered: int
    remaining: int
    seconds_each: float | None  # the median


@dataclass(frozen=True)
class Turnout:
    quiz: Quiz
    sample_size: int
    people: list[Effort]
    job: Job | None  # one that is under way, or has stopped early

    @property
    def finished(self) -> int:
        return sum(not each.remaining for each in self.people)


def of_quiz(db: Session, quiz: Quiz) -> Turnout:
    can_be_asked = {each.id for each in participants.sample(db, quiz)}
    query = select(QuizAnswer).join(Participant).where(Participant.quiz_id == quiz.id)
    dealt = grouped(db.exec(query), lambda each: each.participant_id)

    def effort(person: Participant) -> Effort:
        own = dealt.get(person.id, [])
        times = sorted(each.answered_at for each in own if each.answered_at)
        seconds = [(end - start).total_seconds() for start, end in pairwise([person.created_at, *times])]
        remaining = sum(each.letter is None and each.quiz_item_id in can_be_asked for each in own)
        return Effort(person, len(times), remaining, median(seconds) if seconds else None)

    people = db.exec(select(Participant).filter_by(quiz_id=quiz.id).order_by(col(Participant.number))).all()
    return Turnout(quiz, len(can_be_asked), list(map(effort, people)), cutting.open_job(db, quiz))


def set_left_out(db: Session, actor: Account, quiz: Quiz, participant_id: str, left_out: bool) -> None:
    person = db.get(Participant, participant_id)
    if person is None or person.quiz_id != quiz.id:
        raise NotFoundError("This quiz has no such participant.")
    if person.left_out != left_out:
        person.left_out = left_out
        action = "left out the answers of" if left_out else "counted the answers of"
        activity.log(db, actor, quiz.project_id, action, f"participant {person.number}")
