from datetime import datetime
from typing import Any

from benchside.core.times import Period
from benchside.db.tables.base import DatedRow, belongs_to, json_dict


class PracticeRound(DatedRow, table=True):
    """A stretch that anyone in the project may label for practice, and compare with its agreed spans."""

    __tablename__ = "practice_round"

    recording_id: str = belongs_to("recording")
    start: float
    end: float

    @property
    def stretch(self) -> Period:
        return Period(self.start, self.end)


class PracticeAttempt(DatedRow, table=True):
    """Its spans are no rows of `Span`, so nothing that reads a recording's spans can meet them."""

    __tablename__ = "practice_attempt"

    practice_round_id: str = belongs_to("practice_round")
    account_id: str = belongs_to("account")
    spans: dict[str, Any] = json_dict()  # by id, as the studio is sent them
    finished_at: datetime | None = None
