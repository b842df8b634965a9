from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlmodel import AutoString, Field

from benchside.tables import DatedRow, belongs_to, json_dict, json_list, refers_to


class Origin(StrEnum):
    PERSON = "person"
    MODEL = "model"
    IMPORT = "import"


class Span(DatedRow, table=True):
    """A labelled stretch of time and, unless it marks a silent action, of text.

    Offsets count code points within their line. The quote and the text either side of it let the span be
    found again when the transcript changes.
    """

    __table_args__ = (UniqueConstraint("recording_id", "annotation_id"),)

    recording_id: str = belongs_to("recording")
    annotation_id: str  # its id in exported files
    layer: str | None = None  # the annotator whose layer holds it; none for the agreed one
    origin: Origin = Field(sa_type=AutoString)
    author_id: str | None = refers_to("account")
    version: int = 1
    edit_id: str | None = None  # the last edit applied, which its browser may resend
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

    # A passage of an interview is about a moment of the experiment, and has numbered highlights.
    reference_start: float | None = None
    reference_end: float | None = None
    highlights: list[dict[str, Any]] = json_list()

    extra: dict[str, Any] = json_dict()
    deleted_at: datetime | None = None
