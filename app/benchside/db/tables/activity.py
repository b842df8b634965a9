from sqlalchemy import Index

from benchside.db.tables.base import DatedRow, belongs_to, refers_to, stored_as


class Activity(DatedRow, table=True):
    """A log entry. It holds no recording's name or words, so nothing of a deleted recording stays here."""

    __table_args__ = (Index(None, "project_id", "created_at"),)

    project_id: str = belongs_to("project")
    account_id: str | None = refers_to("account")  # none for the command line
    recording_id: str | None = refers_to("recording")
    item_id: str | None = refers_to("item")
    action: str = stored_as("deed")
    subject: str = ""
