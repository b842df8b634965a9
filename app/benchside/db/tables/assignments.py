from datetime import datetime

from sqlalchemy import UniqueConstraint

from benchside.db.tables.base import DatedRow, belongs_to


class Assignment(DatedRow, table=True):
    """The row outlasts the task, since it says whether the layer that was left behind is finished."""

    __table_args__ = (UniqueConstraint("recording_id", "account_id"),)

    recording_id: str = belongs_to("recording")
    account_id: str = belongs_to("account")
    done_at: datetime | None = None
    ended_at: datetime | None = None
