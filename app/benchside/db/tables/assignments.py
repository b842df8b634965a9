from datetime import datetime

from sqlalchemy import UniqueConstraint

from benchside.core.times import Period
from benchside.db.tables.base import DatedRow, belongs_to


class Assignment(DatedRow, table=True):
    """The row is kept after an assignment ends, since it says whether the annotator's layer is finished."""

    __table_args__ = (UniqueConstraint("recording_id", "account_id"),)

    recording_id: str = belongs_to("recording")
    account_id: str = belongs_to("account")
    start: float | None = None  # with `end`, the stretch to label; without, the whole recording
    end: float | None = None
    shows_suggestions: bool = True
    was_offered_suggestions: bool = False  # stays true when they are switched off or replaced
    done_at: datetime | None = None
    ended_at: datetime | None = None

    @property
    def stretch(self) -> Period | None:
        return None if self.start is None or self.end is None else Period(self.start, self.end)
