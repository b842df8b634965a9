from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from benchside.analysis.items import STAGE1, STAGES
from benchside.core.errors import ConflictError
from benchside.core.model_names import requested_model
from benchside.db import fetch
from benchside.db.tables import JobKind, JobState, Project, Recording
from benchside.jobs import service as jobs
from benchside.projects import prompt_overrides
from benchside.projects import service as projects
from benchside.projects.labels import scheme
from benchside.questions import (
    bulk_regeneration,
    generation,
    manual_items,
    regeneration,
    slots,
    writer_context,
)
from benchside.web.access import Db, Me, OwnerRecording, ReviewerItem, ReviewerRecording, may
from benchside.web.forms import FormFlag, FormText
from benchside.web.pages import changed, confirm_cost, htmx_redirect, redirect, render
from benchside.web.playback import media_of
from benchside.web.urls import url_for

router = APIRouter()
SHOWN_JOBS = (JobKind.QUESTIONS, JobKind.REGENERATE, JobKind.SCREEN, JobKind.REGROUP)


@router.get("/recordings/{recording_id}/questions")
def questions_page(
    request: Request,
    recording: ReviewerRecording,
    db: Db,
    stage: str = "",
    select: bool = False,
    writer: str = "",
    job: str = "",
) -> Response:
    """With `select` it lists the drafts that can be regenerated. The result of `job` stays in sight."""
    if recording.interview_of_id:
        return redirect(url_for("questions_page", recording_id=recording.interview_of_id, stage="interview"))
    stage, all_slots = stage and generation.stage_named(stage), slots.of_recording(db, recording)
    project, is_owner = fetch(db, Project, recording.project_id), may(request, "owner")
    shown = [slot for slot in all_slots if stage in ("", slot.stage)]
    drafts = bulk_regeneration.selectable(db, recording) if is_owner and select else []
    offered = {each.item.id: each for each in drafts if each.is_written_by(writer)}
    if selecting := is_owner and select:
        shown = [slot for slot in shown if slot.written and slot.written.item.id in offered]
    started = jobs.latest(db, id=job, recording_id=recording.id, state=JobState.DONE, dismissed=False)
    return render(
        request,
        "questions/list.html",
        project=project,
        recording=recording,
        stage=stage,
        stages=STAGES,
        all_slots=all_slots,
        shown=shown,
        spans=[list(group) for _, group in groupby(shown, lambda slot: slot.span.id)],
        hues={label.name: label.hue for label in scheme(db, recording.project_id)},
        moment_of=slots.reference_period,
        jobs=jobs.needing_attention(db, project.id, *SHOWN_JOBS, recording_id=recording.id),
        job_id=job or None,
        finished=started,
        prompt=prompt_overrides.question_prompt(project, stage or STAGE1),
        selecting=selecting,
        drafts=offered,
        writer=writer,
        writers=sorted({each.item.model or "" for each in drafts}),
        model=projects.model_for(project, JobKind.QUESTIONS),
        sends=generation.DATA_SENT,
        max_note=regeneration.MAX_NOTE,
    )


@router.post("/recordings/{recording_id}/regenerations")
def regenerate_drafts(
    recording: OwnerRecording,
    db: Db,
    me: Me,
    stage: str = "",
    drafts: FormText = "",
    model: FormText = "",
    note: FormText = "",
    confirmed: FormText = "",
) -> Response:
    """`drafts` holds their stamps, with spaces between. Even a local model's estimate is shown first."""
    writer, stamps = requested_model(model), set(drafts.split())
    if confirmed != str(writer):
        chosen = bulk_regeneration.selected(db, recording, stamps)
        requests = regeneration.planned_requests(db, [each.item for each in chosen], writer, note=note)
        fields = {"drafts": " ".join(each.stamp for each in chosen), "model": model, "note": note}
        url = url_for("regenerate_drafts", recording_id=recording.id, stage=stage)
        return confirm_cost(db, recording.project_id, url, writer, generation.DATA_SENT, requests, **fields)
    job = bulk_regeneration.start(db, me, recording, stamps, writer, note)
    return htmx_redirect(url_for("questions_page", recording_id=recording.id, stage=stage, job=job.id))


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
        media=media_of(db, recording),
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
