from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import AutoString, Field, and_, col

from benchside.db.tables.base import DatedRow, belongs_to, json_dict, json_list, refers_to

PASSAGE, HIGHLIGHT = "PASSAGE", "HIGHLIGHT"  # the only labels that an interview has


class SpanOrigin(StrEnum):
    PERSON = "person"
    MODEL = "model"
    IMPORT = "import"


class Span(DatedRow, table=True):
    """A labelled stretch of time and, unless it marks a silent action, of text.

    Offsets count code points within their line. The quote and the text either side of it let the span be
    found again when the transcript changes.
    """

    __table_args__ = (UniqueConstraint("recording_id", "annotation_id"), Index(None, "recording_id", "layer"))

    recording_id: str = belongs_to("recording")
    annotation_id: str  # its id in exported files
    layer: str | None = None  # the annotator whose layer holds it; none for the agreed one
    origin: SpanOrigin = Field(sa_type=AutoString)
    author_id: str | None = refers_to("account")
    version: str = ""  # the id of its last edit; a count could be reached by two browsers at once
    editor_id: str | None = refers_to("account")
    settled_version: str | None = None  # the version that an adjudicator has dealt with
    suggested_by: str | None = None  # the source of the suggestion that it began as
    labels: list[str] = json_list()
    note: str = ""
    start: float = 0
    end: float = 0

    start_line_id: str | None = None
    start_offset: int = 0
    end_line_id: str | None = None
    end_offset: int = 0
    quote: str = ""
    prefix: str = ""
    suffix: str = ""
    transcript_version: int = 0

    # In an interview, a passage is about a moment of the experiment, and a highlight belongs to a passage.
    reference_start: float | None = None
    reference_end: float | None = None
    passage_id: str | None = refers_to("span")

    extra: dict[str, Any] = json_dict()
    deleted_at: datetime | None = None

    @property
    def is_loose(self) -> bool:
        """Whether it has words that the transcript lacks."""
        return bool(self.quote) and self.start_line_id is None


IS_AGREED = and_(col(Span.layer).is_(None), col(Span.deleted_at).is_(None))
IS_AGREED_SPEECH = and_(IS_AGREED, Span.quote != "")
