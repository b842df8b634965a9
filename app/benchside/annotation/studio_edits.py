"""One action in the studio, applied whole or not at all."""

from typing import NamedTuple

from pydantic import BaseModel
from sqlmodel import Session

from benchside.annotation import assignments
from benchside.annotation.spans import edits, layers, rulings
from benchside.annotation.spans.edits import EditContext, SpanChange
from benchside.annotation.spans.rulings import Ruling
from benchside.annotation.spans.shifts import shift_spans
from benchside.annotation.suggestions import dismissals
from benchside.annotation.suggestions.dismissals import DismissalChange
from benchside.annotation.transcripts.corrections import Correction, SpeakerChange, correct, set_speaker
from benchside.core.errors import ForbiddenError, InputError
from benchside.core.wording import clock, counted
from benchside.db.tables import Account, Recording, Role, Span
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.recordings.applied_edits import claim_edit


class StudioEdit(BaseModel):
    transcript_version: int  # the version that the browser last heard of
    layer: str | None = None  # the layer that the edit was made in
    corrections: list[Correction] = []
    speakers: list[SpeakerChange] = []
    spans: list[SpanChange] = []
    rulings: list[Ruling] = []
    dismissals: list[DismissalChange] = []


class EditResult(NamedTuple):
    layer: str | None  # where the edit went
    spans: list[Span] | None  # that layer's changed or moved spans; None if the edit was applied before


def apply(db: Session, recording: Recording, edit_id: str, edit: StudioEdit, author: Account) -> EditResult:
    is_new = claim_edit(db, recording, edit_id, author)
    layer = assignments.layer_for_edit(db, recording, author, edit.layer)
    if not is_new:
        return EditResult(layer, None)
    if edit.spans and not edit.corrections:
        assignments.refuse_if_done(db, recording, author, layer)
    outdated = edit.transcript_version != recording.transcript_version
    context = EditContext(edit_id, author, layer, outdated)
    changed = _correct_transcript(db, recording, edit)
    for change in edit.spans:
        change = _redirect_to_copy(change, layer) if layer and not edit.layer else change
        changed.append(edits.apply(db, recording, change, context))
    if edit.rulings:
        if projects.role_of(db, recording.project_id, author) == Role.ANNOTATOR:
            raise ForbiddenError("Only the project's owners and reviewers can adjudicate.")
        rulings.apply(db, recording, edit.rulings)
    dismissals.apply(db, recording, edit.dismissals, layer, author)
    shown = list({span.id: span for span in changed if span.layer == layer}.values())
    activity.log_on_recording(db, author, recording, _activity_message(edit, shown))
    return EditResult(layer, shown)


def _activity_message(edit: StudioEdit, changed: list[Span]) -> str:
    if edit.rulings:
        return "adjudicated"
    if edit.corrections or edit.speakers:
        return "corrected the transcript" if edit.corrections else "changed a speaker"
    if edit.dismissals and not edit.spans:
        verb = "dismissed" if edit.dismissals[0].dismissed else "brought back"
        return f"{verb} {counted(len(edit.dismissals), 'suggestion')}"
    if len(edit.spans) != 1 or not changed:
        return f"changed {counted(len(edit.spans), 'span')}"
    (change,), span = edit.spans, changed[0]
    verb = "added" if change.version is None else "deleted" if change.deleted else "changed"
    return f"{verb} a span at {clock(span.start)}: {', '.join(span.labels)}"


def _correct_transcript(db: Session, recording: Recording, edit: StudioEdit) -> list[Span]:
    """All layers share one transcript, so the spans of all of them move."""
    if edit.corrections or edit.speakers:
        if not recording.transcript_version:
            raise InputError("The transcript can be corrected once it is complete.")
        recording.transcript_version += 1
    moved = shift_spans(db, recording, [correct(db, recording, each) for each in edit.corrections])
    for change in edit.speakers:
        set_speaker(db, recording, change)
    return moved


def _redirect_to_copy(change: SpanChange, layer: str) -> SpanChange:
    """Redirect a change that was made before its author's spans were copied into their own layer."""
    passage_id = change.passage_id and str(layers.copy_id(change.passage_id, layer))
    return change.model_copy(update={"id": layers.copy_id(change.id, layer), "passage_id": passage_id})
