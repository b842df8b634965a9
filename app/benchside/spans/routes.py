from typing import Any
from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from benchside.db import fetch
from benchside.projects.labels import scheme
from benchside.projects.models import Project
from benchside.recordings.media import why_unplayable
from benchside.spans import service as spans
from benchside.spans.models import Span
from benchside.web.access import Db, Me, MyRecording
from benchside.web.pages import render

router = APIRouter()


@router.get("/recordings/{recording_id}")
def studio_page(recording: MyRecording, db: Db) -> Response:
    return render(
        "spans/studio.html",
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        labels=scheme(db, recording.project_id),
        unplayable=why_unplayable(db, recording),
    )


@router.get("/recordings/{recording_id}/spans")
def list_spans(recording: MyRecording, db: Db) -> Response:
    return JSONResponse([_shown(span) for span in spans.agreed(db, recording.id)])


@router.put("/recordings/{recording_id}/spans/{span_id}")
def edit_span(recording: MyRecording, span_id: UUID, edit: spans.SpanEdit, db: Db, me: Me) -> Response:
    return JSONResponse(_shown(spans.apply_edit(db, recording, str(span_id), edit, me)))


def _shown(span: Span) -> dict[str, Any]:
    text_range = {name: getattr(span, name) for name in spans.TextRange.model_fields}
    return {
        "id": span.id,
        "version": span.version,
        "labels": span.labels,
        "start": span.start,
        "end": span.end,
        "quote": span.quote,
        "range": text_range if span.start_line_id else None,
    }
