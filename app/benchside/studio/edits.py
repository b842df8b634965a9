"""One action in the studio, applied whole or not at all."""

from pydantic import BaseModel
from sqlmodel import Session

from benchside.accounts.models import Account
from benchside.errors import InputError
from benchside.recordings.models import Recording
from benchside.spans import editing
from benchside.spans.carrying import carry
from benchside.spans.editing import SpanChange
from benchside.spans.models import Span
from benchside.studio.ledger import first_time
from benchside.transcripts.corrections import Attribution, Correction, attribute, correct


class Edit(BaseModel):
    transcript_version: int  # the one that the browser last heard of
    corrections: list[Correction] = []
    speakers: list[Attribution] = []
    spans: list[SpanChange] = []


def apply(db: Session, recording: Recording, edit_id: str, edit: Edit, author: Account) -> list[Span] | None:
    """The spans that the edit changed or moved, or None if it had been applied already."""
    if not first_time(db, recording, edit_id, author):
        return None
    outdated = edit.transcript_version != recording.transcript_version
    if edit.corrections or edit.speakers:
        if not recording.transcript_version:
            raise InputError("The transcript can be corrected once it is complete.")
        recording.transcript_version += 1
    changed = carry(db, recording, [correct(db, recording, each) for each in edit.corrections])
    for attribution in edit.speakers:
        attribute(db, recording, attribution)
    changed += [editing.apply(db, recording, edit_id, each, author, outdated=outdated) for each in edit.spans]
    return list({span.id: span for span in changed}.values())
