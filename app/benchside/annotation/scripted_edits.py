"""A script's edits to spans. It gives times and words, not the studio's offsets and ids of edits."""

from collections.abc import Sequence
from uuid import UUID, uuid5

from sqlmodel import Session, col, select

from benchside.annotation import assignments, stretches, studio_edits
from benchside.annotation.spans.anchors import TranscriptText
from benchside.annotation.spans.edits import Extent, SpanChange, TextRange
from benchside.annotation.transcripts.service import lines_of
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.times import Period
from benchside.core.wording import clock
from benchside.db.tables import Account, Recording, Span
from benchside.recordings import exclusions
from benchside.recordings.locks import lock_recording


def listed(db: Session, recording: Recording, account: Account) -> Sequence[Span]:
    """The spans of the layer that their studio shows, without those in excluded stretches."""
    layer = assignments.layer_of(db, recording, account)
    query = select(Span).filter_by(recording_id=recording.id, layer=layer, deleted_at=None)
    spans = db.exec(query.order_by(col(Span.start), col(Span.end), col(Span.id))).all()
    return exclusions.withheld(db, recording.id).spans(spans)


def create(db: Session, author: Account, recording: Recording, change: SpanChange, extent: Extent) -> Span:
    lock_recording(db, recording)
    change.extent = _on_its_words(db, recording, extent)
    _refuse_if_outside(db, author, recording, change.extent)
    try:
        span = _apply(db, author, recording, change)
    except (ConflictError, NotFoundError) as error:
        if db.get(Span, str(change.id)):
            raise ConflictError("Another span has this id. Make a new one, or leave it out.") from error
        raise
    if span.deleted_at:
        raise ConflictError("The span with this id has been deleted. Make a new id, or leave it out.")
    return span


def edit(
    db: Session,
    author: Account,
    recording: Recording,
    change: SpanChange,
    start: float | None = None,
    end: float | None = None,
    quote: str | None = None,
) -> Span:
    """Whatever is None stays as it is."""
    lock_recording(db, recording)
    span = _find(db, author, recording, change.id)
    if span.deleted_at and not change.deleted:
        raise NotFoundError("This span has been deleted.")
    if (start, end, quote) != (None, None, None):
        extent = Extent(
            start=span.start if start is None else start,
            end=span.end if end is None else end,
            quote=span.quote if quote is None else quote,
            range=TextRange.model_validate(span, from_attributes=True) if span.start_line_id else None,
        )
        change.extent = extent if quote is None else _on_its_words(db, recording, extent)
    try:
        return _apply(db, author, recording, change)
    except ConflictError as error:
        if change.version != span.version:
            raise ConflictError("This span has changed since that version. Read it again.") from error
        raise


def _apply(db: Session, author: Account, recording: Recording, change: SpanChange) -> Span:
    """The same change to the same version gets the same id, so a request that is repeated is applied once."""
    edit_id = uuid5(change.id, f"{author.id} {recording.id} {change.model_dump_json()}")
    layer = assignments.layer_of(db, recording, author)
    edit = studio_edits.StudioEdit(
        transcript_version=recording.transcript_version, layer=layer, spans=[change]
    )
    studio_edits.apply(db, recording, str(edit_id), edit, author)
    return _find(db, author, recording, change.id)


def _refuse_if_outside(db: Session, author: Account, recording: Recording, extent: Extent) -> None:
    """The studio checks this itself, since an edit that it made before a narrowing must still be saved."""
    if not (stretch := assignments.stretch_of(db, recording, author)):
        return
    starts = stretches.line_starts(db, recording)
    if not stretches.holds(stretch, Period(extent.start, extent.end), extent.range, starts):
        raise InputError(f"That is outside your stretch, {exclusions.described(stretch)}.")


def _find(db: Session, account: Account, recording: Recording, span_id: UUID) -> Span:
    span, layer = db.get(Span, str(span_id)), assignments.layer_of(db, recording, account)
    if span is None or (span.recording_id, span.layer) != (recording.id, layer):
        raise NotFoundError("There is no such span.")
    return span


def _on_its_words(db: Session, recording: Recording, extent: Extent) -> Extent:
    if not (quote := " ".join(extent.quote.split())):
        return Extent(start=extent.start, end=extent.end)
    anchor = TranscriptText(lines_of(db, recording.id)).find(quote, extent.start, extent.end)
    if anchor is None:
        raise InputError(f"The transcript does not say “{quote[:80]}” near {clock(extent.start)}.")
    words = TextRange.model_validate(anchor, from_attributes=True)
    return Extent(start=extent.start, end=extent.end, quote=anchor.quote, range=words)
