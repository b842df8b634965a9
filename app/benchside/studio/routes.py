from uuid import UUID

from fastapi import APIRouter, Response
from pydantic_core import to_json

from benchside.db import fetch
from benchside.projects.labels import scheme
from benchside.projects.models import Label, Project
from benchside.recordings.media import why_unplayable
from benchside.recordings.models import Recording
from benchside.spans.editing import MAX_NOTE
from benchside.spans.models import HIGHLIGHT, PASSAGE
from benchside.studio import edits, views
from benchside.web.access import Db, Me, MyRecording
from benchside.web.pages import render

router = APIRouter()

INTERVIEW_SCHEME = [
    Label(name=PASSAGE, position=0, hue=2, definition="What is said about one moment of the experiment"),
    Label(
        name=HIGHLIGHT, position=1, hue=1, definition="The words in a passage that give an intent or a reason"
    ),
]


@router.get("/recordings/{recording_id}")
def studio_page(recording: MyRecording, db: Db, me: Me) -> Response:
    experiment = db.get(Recording, recording.interview_of_id) if recording.interview_of_id else None
    return render(
        "studio/studio.html",
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        me=me,
        labels=INTERVIEW_SCHEME if experiment else scheme(db, recording.project_id),
        unplayable=why_unplayable(db, recording),
        experiment=experiment,
        experiment_unplayable=experiment and why_unplayable(db, experiment),
        max_note=MAX_NOTE,
    )


@router.get("/recordings/{recording_id}/contents")
def contents(recording: MyRecording, db: Db) -> Response:
    # The version was read first, so it is never newer than the lines.
    return _json(
        version=recording.transcript_version,
        until=recording.transcribed_until,
        lines=views.lines(db, recording.id),
        spans=views.spans(db, recording.id),
    )


@router.put("/recordings/{recording_id}/edits/{edit_id}")
def edit(recording: MyRecording, edit_id: UUID, edit: edits.Edit, db: Db, me: Me) -> Response:
    changed = edits.apply(db, recording, str(edit_id), edit, me)
    spans = [views.span(dict(span)) for span in changed or [] if span.layer is None]
    return _json(version=recording.transcript_version, repeated=changed is None, spans=spans)


def _json(**content: object) -> Response:
    return Response(to_json(content), media_type="application/json")
