from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.projects import service as projects
from benchside.projects.labels import scheme
from benchside.projects.overview import overview
from benchside.recordings import service as recordings
from benchside.settings import get_settings
from benchside.web.access import Db, Me, MyProject
from benchside.web.pages import changed, redirect, render

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/")
def projects_page(db: Db, me: Me) -> Response:
    mine = [(project, recordings.of_project(db, project.id)) for project in projects.of_member(db, me)]
    return render("projects/list.html", projects=mine)


@router.post("/projects")
def create_project(db: Db, me: Me, name: Text = "") -> Response:
    return redirect(f"/projects/{projects.create(db, name, me).id}")


@router.get("/projects/{project_id}")
def project_page(project: MyProject, db: Db) -> Response:
    return render(
        "projects/project.html",
        project=project,
        overview=overview(db, project.id),
        writer=projects.model_for(project, "questions"),
    )


@router.get("/projects/{project_id}/settings")
def settings_page(project: MyProject, db: Db) -> Response:
    return render(
        "projects/settings.html",
        project=project,
        labels=scheme(db, project.id),
        writer=projects.model_for(project, "questions"),
        settings=get_settings(),
    )


@router.put("/projects/{project_id}/field")
def describe_field(project: MyProject, field: Text = "") -> Response:
    projects.describe_field(project, field)
    return changed()


@router.put("/projects/{project_id}/models/questions")
def choose_writer(project: MyProject, model: Text = "") -> Response:
    projects.choose_model(project, "questions", model)
    return changed()
