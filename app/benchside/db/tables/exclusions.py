from benchside.db.tables.base import DatedRow, belongs_to, refers_to


class Exclusion(DatedRow, table=True):
    """A private stretch of a recording, which members see but no model, question or export does."""

    recording_id: str = belongs_to("recording")
    author_id: str | None = refers_to("account")
    start: float
    end: float
    note: str = ""  # for the project's members only
