from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.pipeline.steps import STEPS, step_named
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
        models={name: projects.model_for(project, name) for name in STEPS},
    )


@router.get("/projects/{project_id}/settings")
def settings_page(project: MyProject, db: Db) -> Response:
    return render(
        "projects/settings.html",
        project=project,
        labels=scheme(db, project.id),
        models=[(name, projects.model_for(project, name), step.sends) for name, step in STEPS.items()],
        settings=get_settings(),
    )


@router.put("/projects/{project_id}/field")
def describe_field(project: MyProject, field: Text = "") -> Response:
    projects.describe_field(project, field)
    return changed()


@router.put("/projects/{project_id}/vocabulary")
def set_vocabulary(project: MyProject, vocabulary: Text = "") -> Response:
    projects.set_vocabulary(project, vocabulary)
    return changed()


@router.put("/projects/{project_id}/models/{name}")
def choose_model(project: MyProject, name: str, model: Text = "") -> Response:
    projects.choose_model(project, step_named(name).kind, model)
    return changed()


@router.post("/projects/{project_id}/models/gemini")
def choose_gemini(project: MyProject) -> Response:
    for step, model in projects.GEMINI_MODELS.items():
        projects.choose_model(project, step, model)
    return redirect(f"/projects/{project.id}/settings")
