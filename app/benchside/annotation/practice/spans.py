"""The spans of an attempt. They are edited with the studio's own edits, but kept in the attempt's row."""

from dataclasses import asdict
from typing import Any

from pydantic import BaseModel
from sqlmodel import Session

from benchside.annotation import stretches
from benchside.annotation.practice.comparison import LabelledWords
from benchside.annotation.practice.rounds import Material, require_present
from benchside.annotation.spans.anchors import TranscriptText
from benchside.annotation.spans.edits import Extent, SpanChange, TextRange
from benchside.annotation.studio_edits import StudioEdit
from benchside.core.errors import ConflictError, InputError
from benchside.core.times import Period
from benchside.db.tables import Account, PracticeAttempt, Recording
from benchside.projects.labels import renamed, resolve
from benchside.recordings.applied_edits import claim_edit

MAX_SPANS = 2000


class PracticeSpan(BaseModel):
    id: str
    version: str
    labels: list[str]
    extent: Extent
    note: str = ""
    deleted: bool = False


def apply(
    db: Session, recording: Recording, attempt: PracticeAttempt, edit_id: str, edit: StudioEdit
) -> bool:
    """Return False if the edit was applied before."""
    if not claim_edit(db, recording, edit_id, db.get_one(Account, attempt.account_id)):
        return False
    require_present(db, attempt.practice_round_id)
    db.refresh(attempt)
    if attempt.finished_at:
        raise InputError("You have finished this attempt. Choose Try again on My work to start another.")
    if edit != StudioEdit(transcript_version=edit.transcript_version, layer=edit.layer, spans=edit.spans):
        raise InputError("Only spans can be changed in a practice round.")
    spans = dict(attempt.spans)
    for change in edit.spans:
        span = _changed(db, recording, spans.get(str(change.id)), change, edit_id)
        spans[span.id] = span.model_dump()
    if len(spans) > MAX_SPANS:
        raise InputError(f"An attempt can have at most {MAX_SPANS:,} spans, counting deleted ones.")
    attempt.spans = spans
    return True


def _changed(
    db: Session, recording: Recording, stored: dict[str, Any] | None, change: SpanChange, edit_id: str
) -> PracticeSpan:
    if change.version != (stored and stored["version"]):
        raise ConflictError("This span was changed in another tab while you were editing it.")
    if not (stored or (change.extent and change.labels)):
        raise InputError("A new span needs a label, and some words or a stretch of time.")
    if change.extent and change.extent.start > change.extent.end:
        raise InputError("The span ends before it starts.")
    fields = {name: value for name, value in change if value is not None}
    if change.labels:
        fields["labels"] = resolve(db, recording.project_id, change.labels)
    return PracticeSpan.model_validate((stored or {}) | fields | {"id": str(change.id), "version": edit_id})


def placed(attempt: PracticeAttempt, material: Material) -> list[PracticeSpan]:
    """Its spans on today's transcript, with the labels' current names."""
    transcript = TranscriptText(material.lines)
    stored = map(PracticeSpan.model_validate, attempt.spans.values())
    spans = [span for span in stored if not _is_hidden(span.extent, material)]
    for span in spans:
        span.labels, extent = renamed(span.labels, material.label_names), span.extent
        if not _is_in_place(extent, transcript):
            anchor = transcript.find(extent.quote, extent.start, extent.end)
            extent.range = TextRange.model_validate(asdict(anchor)) if anchor else None
            extent.quote = anchor.quote if anchor else extent.quote
    return spans


def _is_hidden(extent: Extent, material: Material) -> bool:
    return any(stretches.covers(each, Period(extent.start, extent.end)) for each in material.hidden)


def _is_in_place(extent: Extent, transcript: TranscriptText) -> bool:
    if (bounds := extent.range) is None:
        return False
    try:
        begin = transcript.offset(bounds.start_line_id, bounds.start_offset)
        stop = transcript.offset(bounds.end_line_id, bounds.end_offset)
    except (InputError, KeyError):
        return False
    return begin < stop and transcript.text[begin:stop] == extent.quote


def labelled_words(attempt: PracticeAttempt, material: Material) -> list[LabelledWords]:
    positions = {line.id: line.position for line in material.lines}
    return [
        LabelledWords(
            (positions[bounds.start_line_id], bounds.start_offset),
            (positions[bounds.end_line_id], bounds.end_offset),
            span.labels,
        )
        for span in placed(attempt, material)
        if (bounds := span.extent.range) and not span.deleted
    ]
