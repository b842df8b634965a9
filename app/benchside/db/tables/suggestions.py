from datetime import datetime

from benchside.db.tables.base import DatedRow, belongs_to, json_list, refers_to


class Suggestion(DatedRow, table=True):
    """A span that a model or a file proposes. It is placed by its times, so corrections need not move it."""

    recording_id: str = belongs_to("recording")
    source: str  # the model that made it, or the file that it was imported from
    imported: bool = False
    score: float | None = None  # from 0 to 1; a file may give none
    labels: list[str] = json_list()
    start: float
    end: float
    quote: str = ""  # empty for a silent action
    replaced_at: datetime | None = None  # Edits that name it may still arrive, so its row stays a while.


class Dismissal(DatedRow, table=True):
    """A suggestion that is not wanted in one layer."""

    suggestion_id: str = belongs_to("suggestion")
    layer: str | None = None
    author_id: str | None = refers_to("account")
