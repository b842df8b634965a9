from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from benchside.analysis.items import STAGES
from benchside.core.errors import ConflictError
from benchside.db import fetch
from benchside.db.tables import JobKind, Project, Recording
from benchside.jobs import service as jobs
from benchside.projects import service as projects
from benchside.projects.labels import scheme
from benchside.questions import generation, manual_items, regeneration, slots, writer_context
from benchside.recordings import media
from benchside.web.access import Db, Me, OwnerRecording, ReviewerItem, ReviewerRecording
from benchside.web.forms import FormFlag, FormText
from benchside.web.pages import changed, confirm_cost, htmx_redirect, redirect, render
from benchside.web.urls import url_for

router = APIRouter()


@router.get("/recordings/{recording_id}/questions")
def questions_page(request: Request, recording: ReviewerRecording, db: Db, stage: str = "") -> Response:
    if recording.interview_of_id:
        return redirect(url_for("questions_page", recording_id=recording.interview_of_id, stage="interview"))
    stage, all_slots = stage and generation.stage_named(stage), slots.of_recording(db, recording)
    shown = [slot for slot in all_slots if stage in ("", slot.stage)]
    return render(
        request,
        "questions/list.html",
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        stage=stage,
        stages=STAGES,
        all_slots=all_slots,
        shown=shown,
        spans=[list(group) for _, group in groupby(shown, lambda slot: slot.span.id)],
        hues={label.name: label.hue for label in scheme(db, recording.project_id)},
        moment_of=slots.reference_period,
        jobs=jobs.needing_attention(db, recording.project_id, JobKind.QUESTIONS, recording_id=recording.id),
    )


@router.post("/recordings/{recording_id}/questions")
def generate_questions(
    recording: OwnerRecording, db: Db, me: Me, stage: str = "", span: str = "", confirmed: FormText = ""
) -> Response:
    """With `span`, the model is asked about that one, even if it has declined it."""
    model = projects.model_for(fetch(db, Project, recording.project_id), JobKind.QUESTIONS)
    options = generation.GenerateOptions(
        model=str(model), stage=generation.stage_named(stage) if stage or span else None, span_id=span or None
    )
    if (
        model.hosted
        and confirmed != str(model)
        and (requests := generation.planned_requests(db, recording, options))
    ):
        url = url_for("generate_questions", recording_id=recording.id, stage=options.stage or "", span=span)
        return confirm_cost(db, recording.project_id, url, model, generation.DATA_SENT, requests)
    generation.start_for(db, me, recording, options)
    return changed()


@router.get("/recordings/{recording_id}/questions/{span_id}/{stage}")
def write_item_page(
    request: Request, recording: ReviewerRecording, span_id: str, stage: str, db: Db
) -> Response:
    slot = manual_items.slot_at(db, recording, span_id, stage)
    project = fetch(db, Project, recording.project_id)
    if slot.written:
        return redirect(url_for("item_page", item_id=slot.written.item.id))
    return render(
        request,
        "questions/write.html",
        project=project,
        recording=recording,
        slot=slot,
        span_slots=slots.of_recording(db, recording, span_id),
        source=writer_context.source_of(db, recording, slot.span, stage),
        context=writer_context.of_recording(db, recording, projects.model_for(project, JobKind.QUESTIONS)),
        unplayable=media.why_unplayable(db, recording),
    )


@router.put("/recordings/{recording_id}/questions/{span_id}/{stage}")
def write_item(
    recording: ReviewerRecording,
    span_id: str,
    stage: str,
    form: Annotated[manual_items.ManualItem, Form()],
    db: Db,
    me: Me,
) -> Response:
    item = manual_items.write(db, recording, span_id, stage, form, me)
    return htmx_redirect(url_for("item_page", item_id=item.id))


@router.post("/items/{item_id}/rewrite")
def regenerate_item(
    item: ReviewerItem,
    db: Db,
    me: Me,
    version: Annotated[int, Form()],
    note: FormText = "",
    distractors_only: FormFlag = False,
    confirmed: FormText = "",
) -> Response:
    if version != item.version:
        raise ConflictError("This item has been edited since you opened it. Reload, then ask again.")
    project = fetch(db, Project, fetch(db, Recording, item.recording_id).project_id)
    model = projects.model_for(project, JobKind.QUESTIONS)
    if model.hosted and confirmed != str(model):
        requests = regeneration.planned_requests(
            db, [item], model, note=note, distractors_only=distractors_only
        )
        fields = {"version": version, "note": note, "distractors_only": distractors_only}
        url = url_for("regenerate_item", item_id=item.id)
        return confirm_cost(db, project.id, url, model, generation.DATA_SENT, requests, **fields)
    regeneration.start_for(db, me, item, model, note=note, distractors_only=distractors_only)
    return changed()
