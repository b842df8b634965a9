from dataclasses import asdict
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from benchside.core.errors import InputError
from benchside.db import fetch
from benchside.db.tables import Project
from benchside.jobs import destinations
from benchside.operations import batches, pipeline
from benchside.operations.overview import STATES, TableQuery, overview
from benchside.operations.steps import STEPS, step_named
from benchside.projects import deleted_projects
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.web.access import (
    Db,
    Me,
    MemberProject,
    OwnerProject,
    OwnerRecording,
    ReviewerProject,
    may,
    server_owner,
)
from benchside.web.forms import FormText
from benchside.web.pages import changed, confirm_cost, htmx_redirect, htmx_refresh, redirect, render
from benchside.web.urls import url_for

router = APIRouter()


@router.get("/")
def projects_page(request: Request, db: Db, me: Me) -> Response:
    return _list(request, db, me)


def _list(request: Request, db: Db, me: Me, status: int = 200, **context: object) -> Response:
    own_projects = [
        (project, recordings.of_project(db, project.id)) for project in projects.of_member(db, me)
    ]
    deleted = deleted_projects.of_owner(db, me)
    return render(request, "projects/list.html", status, projects=own_projects, deleted=deleted, **context)


@router.post("/projects", dependencies=[Depends(server_owner)])
def create_project(request: Request, db: Db, me: Me, name: FormText = "") -> Response:
    try:
        project = projects.create(db, name, me)
    except InputError as error:
        return _list(request, db, me, 422, name=name, error=error)
    return redirect(url_for("project_page", project_id=project.id))


@router.put("/deleted-projects/{project_id}")
def delete_project(project: OwnerProject, db: Db, me: Me) -> Response:
    deleted_projects.delete(db, me, project)
    return htmx_redirect(url_for("projects_page"))


@router.delete("/deleted-projects/{project_id}")
def restore_project(project_id: str, db: Db, me: Me) -> Response:
    deleted_projects.restore(db, me, project_id)
    return htmx_refresh()


@router.get("/projects/{project_id}")
def project_page(
    request: Request, project: MemberProject, db: Db, query: Annotated[TableQuery, Depends()]
) -> Response:
    if not may(request, "reviewer"):
        return redirect(url_for("work_page", project_id=project.id))
    # Links keep the filters and the order. The script keeps the open row.
    kept = {name: value or None for name, value in asdict(query).items() if name != "open"}
    return render(
        request,
        "projects/project.html",
        project=project,
        overview=overview(db, project, query),
        batch_size=len(batches.running(db, project.id)),
        query=query,
        states=STATES,
        table_url=partial(url_for, "project_page", project_id=project.id, **kept),
        destinations=destinations.of_project(db, project, STEPS),
    )


@router.get("/projects/{project_id}/destinations")
def show_destinations(request: Request, project: ReviewerProject, db: Db) -> Response:
    found = destinations.of_project(db, project, STEPS)
    return render(request, "projects/destinations.html", project=project, destinations=found)


@router.post("/recordings/{recording_id}/steps/{name}")
def start_step(recording: OwnerRecording, name: str, db: Db, me: Me, confirmed: FormText = "") -> Response:
    """`confirmed` names the hosted model whose estimate the user has seen."""
    step, project = step_named(name), fetch(db, Project, recording.project_id)
    model = projects.model_for(project, name)
    if obstacle := step.obstacle(db, recording, model):
        raise InputError(obstacle)
    if model.hosted and confirmed != str(model) and (requests := step.requests(db, recording, model)):
        url = url_for("start_step", recording_id=recording.id, name=name)
        return confirm_cost(db, project.id, url, model, step.sends, requests)
    pipeline.start_step(db, me, recording, step, model)
    return changed()
