from typing import Annotated

from fastapi import APIRouter, Query

from benchside.annotation.transcripts import service as transcripts
from benchside.api.access import Db, Me, MemberRecording, OwnerRecording
from benchside.api.files import TAKES_A_FILE, FileBody
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Reply
from benchside.formats.jsonfile import MAX_BYTES
from benchside.formats.lines import TranscriptLine
from benchside.imports import uploads

router = APIRouter(tags=["Transcripts"])


class Line(Reply):
    """A line of a transcript."""

    start: float
    """When it begins, in seconds."""
    end: float
    """When it ends, in seconds."""
    speaker: str | None
    """Who says it, if that is known."""
    text: str
    """What is said."""


class StoredTranscript(Reply):
    """What came of putting a transcript."""

    changed: bool
    """False if the recording had this transcript already."""
    notes: list[str]
    """What the importer has to say: how it read the file, what it replaced, and what looks wrong."""


@router.get("/recordings/{recording_id}/transcript")
def get_transcript(recording: MemberRecording, db: Db, paging: Paging) -> Page[Line]:
    """The transcript's lines, in order. As in an export, what is said in an excluded stretch is left out."""
    return paging.of_list(transcripts.shared_lines(db, recording.id), _shown)


@router.put("/recordings/{recording_id}/transcript", max_body_size=MAX_BYTES, openapi_extra=TAKES_A_FILE)
def put_transcript(
    recording: OwnerRecording,
    content: FileBody,
    db: Db,
    me: Me,
    filename: Annotated[
        str, Query(min_length=1, max_length=255, description="The file's name, such as `talk.vtt`.")
    ],
) -> StoredTranscript:
    """Replace the transcript with a file in any format that the importer reads.

    Spans carry over, and the earlier transcript can be restored in the recording's Details. Putting the same
    file again undoes nobody's corrections.
    """
    plan = uploads.plan_transcript(db, recording, filename, content)
    added = uploads.store(db, me, recording.project_id, plan)[recording.name]
    stored = [f"Stored {each}." for each in added]
    return StoredTranscript(changed=bool(added), notes=[*plan.documents[0].notes, *plan.warnings, *stored])


def _shown(line: TranscriptLine) -> Line:
    return Line(start=line.start, end=line.end, speaker=line.who, text=line.text)
