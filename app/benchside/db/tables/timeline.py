from typing import Any

from benchside.db.tables.base import Row, belongs_to, json_dict, json_list, refers_to


class TimedRow(Row):
    recording_id: str = belongs_to("recording")
    start: float
    end: float
    made_by: str  # the model or method that drafted it, or “import”
    edited_by_id: str | None = refers_to("account")  # a rerun leaves alone what a person has edited
    version: int = 1
    extra: dict[str, Any] = json_dict()


class Scene(TimedRow, table=True):
    activity: str


class ClipState(TimedRow, table=True):
    __tablename__ = "clip_state"

    summary: str
    action: str


class TimelineEntry(TimedRow, table=True):
    """What the person did or, where there is a `subject`, what state that thing was in."""

    __tablename__ = "timeline_entry"

    position: int = 0  # among entries that start together
    subject: str | None = None
    text: str
    conflicts: list[str] = json_list()

    @property
    def deleted(self) -> bool:
        """A deleted entry loses its text but keeps its place, so that a rerun does not bring it back."""
        return not self.text
