from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.core.errors import InputError
from benchside.db import fetch
from benchside.db.tables import Project
from benchside.jobs.estimates import estimate
from benchside.operations import pipeline
from benchside.operations.steps import step_named
from benchside.projects import service as projects
from benchside.web.access import Db, Me, OwnerRecording
from benchside.web.pages import changed, confirm_cost

router = APIRouter()


@router.post("/recordings/{recording_id}/steps/{name}")
def start_step(
    recording: OwnerRecording, name: str, db: Db, me: Me, confirmed: Annotated[str, Form()] = ""
) -> Response:
    """`confirmed` names the hosted model whose estimate the user has seen."""
    step, project = step_named(name), fetch(db, Project, recording.project_id)
    model = projects.model_for(project, name)
    if obstacle := step.obstacle(db, recording, model):
        raise InputError(obstacle)
    if model.hosted and confirmed != str(model) and (requests := step.requests(db, recording, model)):
        url = f"/recordings/{recording.id}/steps/{name}"
        return confirm_cost(url, model, step.sends, estimate(db, project.id, model, requests))
    pipeline.start_step(db, me, recording, step, model)
    return changed()
