from datetime import datetime

from fastapi import APIRouter, Request

from benchside.annotation import assignments
from benchside.api.access import Db, Me, MemberProject, MemberRecording, OwnerRecording
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body, Reply
from benchside.db import tables
from benchside.recordings import fields, renaming
from benchside.recordings import service as recordings
from benchside.web.access import may

router = APIRouter(tags=["Recordings"])


class Recording(Reply):
    """A video or a sound file, with all that is said and labelled in it."""

    id: str
    """The recording's id."""
    project_id: str
    """The project that holds it."""
    name: str
    """Its name, which no other recording of the project has."""
    duration: float | None
    """Its length in seconds, once that is known."""
    media_ready: bool
    """Whether its media has been prepared."""
    has_transcript: bool
    """Whether it has a whole transcript."""
    interview_of_id: str | None
    """For an interview, the recording that it is about."""
    fields: dict[str, str] | None
    """Its free fields, such as `lab`. An annotator gets null."""
    created_at: datetime
    """When it was added."""


class RecordingChange(Body):
    """Whatever is left out stays as it is."""

    name: str | None = None
    """A new name."""
    fields: dict[str, str] | None = None
    """The fields to set. An empty value removes its field, and fields that are not named are kept."""


@router.get("/projects/{project_id}/recordings")
def list_recordings(
    project: MemberProject, request: Request, db: Db, me: Me, paging: Paging
) -> Page[Recording]:
    """The project's recordings, by name. An annotator gets those that are assigned to them."""
    found = (
        recordings.of_project(db, project.id)
        if may(request, tables.Role.REVIEWER)
        else assignments.recordings_of(db, project.id, me)
    )
    return paging.of_list(found, lambda recording: _shown(request, recording))


@router.get("/recordings/{recording_id}")
def get_recording(recording: MemberRecording, request: Request) -> Recording:
    """One recording."""
    return _shown(request, recording)


@router.patch("/recordings/{recording_id}")
def change_recording(
    recording: OwnerRecording, change: RecordingChange, request: Request, db: Db, me: Me
) -> Recording:
    """Rename a recording, or set its fields."""
    if change.name is not None:
        renaming.rename(db, me, recording, change.name)
    for name, value in (change.fields or {}).items():
        fields.set_value(db, me, recording, name, value)
    return _shown(request, recording)


def _shown(request: Request, recording: tables.Recording) -> Recording:
    worked_out = {
        "has_transcript": recording.transcript_version > 0,
        "fields": recording.fields if may(request, tables.Role.REVIEWER) else None,
    }
    return Recording.model_validate(dict(recording) | worked_out)
