from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from benchside.agreement.measuring import Measured, measure
from benchside.analysis.agreement import Scores, Tally
from benchside.assignments.progress import Progress
from benchside.projects.labels import INTERVIEW_SCHEME, scheme
from benchside.projects.models import Label


@dataclass(frozen=True)
class Report:
    recordings: list[Measured]
    names: list[str]  # of the annotators, in the order that sets rows against columns
    words: int
    overall: Scores
    labels: list[tuple[Label, Scores]]  # those that anyone used
    confusion: Counter[tuple[str | None, str | None]]

    @classmethod
    def of(cls, db: Session, project_id: str, recordings: Sequence[Progress]) -> "Report":
        measured, tally = measure(db, recordings), Tally()
        for each in measured:
            tally.add(each.tally)
        people = {person.login: person.name for each in measured for person in each.progress.finished}
        used = [label for label in (*scheme(db, project_id), *INTERVIEW_SCHEME) if tally.marks[label.name]]
        return cls(
            recordings=measured,
            names=[people[login] for login in sorted(people)],
            words=tally.words.total(),
            overall=tally.overall(),
            labels=[(label, tally.of_label(label.name)) for label in used],
            confusion=tally.confusion(),
        )
