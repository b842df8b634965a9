from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, Query
from pydantic import Field

from benchside.annotation import scripted_edits
from benchside.annotation.spans.edits import MAX_NOTE, Extent, SpanChange
from benchside.api.access import Db, Me, MemberRecording
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body, Reply
from benchside.db import tables

UNEDITED = "0"  # stands for an imported span's version, which is empty and easily lost from a query
Seconds = Annotated[float, Field(ge=0, le=10**7)]

router = APIRouter(tags=["Spans"])


class Span(Reply):
    """A labelled stretch of time, and the words that are said in it."""

    id: str
    """The span's id."""
    version: str
    """Changes with each edit. Send it back to change or delete the span."""
    labels: list[str]
    """Its labels."""
    start: float
    """When it begins, in seconds."""
    end: float
    """When it ends, in seconds."""
    quote: str
    """Its words. A silent action has none."""
    note: str
    """The annotator's note."""
    suggested_by: str | None
    """The model or the file whose suggestion it began as, if any."""


class NewSpan(Body):
    id: UUID = Field(default_factory=uuid4)
    """A UUID that you make. With one, a request that is sent twice makes one span."""
    labels: list[str] = Field(min_length=1)
    """One or more of the project's labels."""
    start: Seconds
    """When it begins, in seconds."""
    end: Seconds
    """When it ends, in seconds."""
    quote: str = ""
    """Its words, which are matched to the transcript near that time. Leave it out for a silent action."""
    note: str = Field("", max_length=MAX_NOTE)
    """A note."""


class SpanEdit(Body):
    """Whatever is left out stays as it is."""

    version: str
    """The version that you last read."""
    labels: list[str] | None = Field(None, min_length=1)
    """Labels to replace the present ones."""
    start: Seconds | None = None
    """When it begins, in seconds."""
    end: Seconds | None = None
    """When it ends, in seconds."""
    quote: str | None = None
    """Other words, which are matched to the transcript near the span's time."""
    note: str | None = Field(None, max_length=MAX_NOTE)
    """A note to replace the present one."""


@router.get("/recordings/{recording_id}/spans")
def list_spans(recording: MemberRecording, db: Db, me: Me, paging: Paging) -> Page[Span]:
    """The spans that the studio shows you, in order of time.

    Where several people label the recording apart, each reads and changes only their own layer. As in an
    export, spans in an excluded stretch are left out.
    """
    return paging.of_list(scripted_edits.listed(db, recording, me), _shown)


@router.post("/recordings/{recording_id}/spans", status_code=201)
def create_span(recording: MemberRecording, new: NewSpan, db: Db, me: Me) -> Span:
    """Label a stretch of the recording."""
    change = SpanChange(id=new.id, version=None, labels=new.labels, note=new.note)
    extent = Extent(start=new.start, end=new.end, quote=new.quote)
    return _shown(scripted_edits.create(db, me, recording, change, extent))


@router.patch("/recordings/{recording_id}/spans/{span_id}")
def change_span(recording: MemberRecording, span_id: UUID, edit: SpanEdit, db: Db, me: Me) -> Span:
    """Change a span. If it has changed since `version`, the answer is 409 and nothing is overwritten."""
    change = SpanChange(id=span_id, version=_stored(edit.version), labels=edit.labels, note=edit.note)
    return _shown(scripted_edits.edit(db, me, recording, change, edit.start, edit.end, edit.quote))


@router.delete("/recordings/{recording_id}/spans/{span_id}", status_code=204)
def delete_span(
    recording: MemberRecording,
    span_id: UUID,
    version: Annotated[str, Query(description="The version that you last read.")],
    db: Db,
    me: Me,
) -> None:
    """Delete a span. If it has changed since `version`, the answer is 409 and the span stays."""
    scripted_edits.edit(db, me, recording, SpanChange(id=span_id, version=_stored(version), deleted=True))


def _shown(span: tables.Span) -> Span:
    return Span.model_validate(dict(span) | {"version": span.version or UNEDITED})


def _stored(version: str) -> str:
    return "" if version == UNEDITED else version
