from typing import Any
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic_core import to_json
from sqlmodel import Session

from benchside.accounts.models import Account
from benchside.assignments import progress
from benchside.assignments import service as assignments
from benchside.db import fetch
from benchside.errors import NotFoundError
from benchside.projects.labels import INTERVIEW_SCHEME, scheme
from benchside.projects.models import Project
from benchside.recordings.media import why_unplayable
from benchside.recordings.models import Recording
from benchside.spans.editing import MAX_NOTE
from benchside.studio import edits, views
from benchside.web.access import Db, Me, MyRecording, ReviewedRecording
from benchside.web.pages import render
from benchside.web.visits import visit

router = APIRouter()


@router.get("/recordings/{recording_id}")
def studio_page(recording: MyRecording, db: Db, me: Me) -> Response:
    return render(
        "studio/studio.html",
        **_page(db, recording, me),
        shares=[],
        in_layer=assignments.layer_of(db, recording, me),
    )


@router.get("/recordings/{recording_id}/contents")
def contents(recording: MyRecording, db: Db, me: Me) -> Response:
    return _json(**views.contents(db, recording, assignments.layer_of(db, recording, me)))


@router.get("/recordings/{recording_id}/adjudication")
def adjudication_page(recording: ReviewedRecording, db: Db, me: Me) -> Response:
    standing = progress.of_recording(db, recording)
    if not standing.apart:
        raise NotFoundError(f"{recording.name} has no layers to adjudicate. Assign it to two or more people.")
    return render("studio/studio.html", **_page(db, recording, me), shares=standing.counted, in_layer=None)


@router.get("/recordings/{recording_id}/adjudication/contents")
def adjudication_contents(recording: ReviewedRecording, db: Db) -> Response:
    return _json(**views.contents(db, recording, None), **views.to_adjudicate(db, recording.id))


@router.put("/recordings/{recording_id}/edits/{edit_id}")
def edit(recording: MyRecording, edit_id: UUID, edit: edits.Edit, db: Db, me: Me) -> Response:
    layer, changed = edits.apply(db, recording, str(edit_id), edit, me)
    visit().subject, visit().changed_nothing = edits.in_words(edit, changed or []), changed is None
    spans = [views.span(dict(span)) for span in changed or []]
    return _json(version=recording.transcript_version, layer=layer, repeated=changed is None, spans=spans)


def _page(db: Session, recording: Recording, me: Account) -> dict[str, Any]:
    experiment = db.get(Recording, recording.interview_of_id) if recording.interview_of_id else None
    return {
        "project": fetch(db, Project, recording.project_id),
        "recording": recording,
        "me": me,
        "assigned": assignments.held_by(db, recording, me) is not None,
        "labels": INTERVIEW_SCHEME if experiment else scheme(db, recording.project_id),
        "unplayable": why_unplayable(db, recording),
        "experiment": experiment,
        "experiment_unplayable": experiment and why_unplayable(db, experiment),
        "max_note": MAX_NOTE,
    }


def _json(**content: object) -> Response:
    fresh = {"Cache-Control": "no-store"}  # or Back would preload what was there before the last edits
    return Response(to_json(content), media_type="application/json", headers=fresh)
