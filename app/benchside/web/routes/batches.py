from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from benchside.core.errors import InputError
from benchside.core.wording import short_list
from benchside.jobs import spending
from benchside.operations import batch_estimates, batches
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import changed, dialog

router = APIRouter()


class BatchForm(BaseModel):
    recording: list[str] = []
    screen: bool = False
    confirmed: bool = False
    consent: list[str] = []  # those of the plan that was shown


@router.post("/projects/{project_id}/batches")
def start_batch(project: OwnerProject, db: Db, me: Me, form: Annotated[BatchForm, Form()]) -> Response:
    if not form.recording:
        raise InputError("Select the recordings to run the steps for.")
    recordings = batches.selected(db, project, form.recording)
    plan = batches.plan(db, project, recordings, screen=form.screen)
    if form.confirmed and plan.is_covered_by(form.consent):
        batches.start(db, me, plan)
        return changed()
    return dialog(
        "batches/plan.html",
        plan=plan,
        estimate=batch_estimates.of(db, plan),
        form=form,
        dollars=spending.format_dollars,
        short_list=short_list,
    )


@router.post("/projects/{project_id}/batches/stop")
def stop_batches(project: OwnerProject, db: Db, me: Me) -> Response:
    batches.stop(db, me, project)
    return changed()
