from sqlalchemy import Index

from benchside.db.tables.base import DatedRow, belongs_to, refers_to


class AppliedEdit(DatedRow, table=True):
    """An edit that has taken effect. Its id was made by the browser, which may send it again."""

    __tablename__ = "applied_edit"
    __table_args__ = (Index(None, "recording_id", "change_count"),)

    recording_id: str = belongs_to("recording")
    account_id: str | None = refers_to("account")
    change_count: int | None = None  # the recording's, once this edit was applied
