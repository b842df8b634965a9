from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Response

from benchside.annotation import label_scheme
from benchside.core.errors import NotFoundError
from benchside.core.settings import get_settings
from benchside.db.tables import Label
from benchside.operations.overview import overview
from benchside.operations.steps import STEPS, step_named
from benchside.projects import labels
from benchside.projects import service as projects
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.prompts.protocol import MethodProtocol
from benchside.questions import protocol_settings
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, MemberProject, OwnerProject, server_owner
from benchside.web.pages import changed, redirect, render
from benchside.web.visits import visit

router = APIRouter()
Text = Annotated[str, Form()]


def _label(project: OwnerProject, label_id: str, db: Db) -> Label:
    label = db.get(Label, label_id)
    if label is None or label.project_id != project.id:
        raise NotFoundError("This label is no longer in the scheme. Reload the page.")
    return label


OwnedLabel = Annotated[Label, Depends(_label)]


@router.get("/")
def projects_page(db: Db, me: Me) -> Response:
    mine = [(project, recordings.of_project(db, project.id)) for project in projects.of_member(db, me)]
    return render("projects/list.html", projects=mine)


@router.post("/projects", dependencies=[Depends(server_owner)])
def create_project(db: Db, me: Me, name: Text = "") -> Response:
    return redirect(f"/projects/{projects.create(db, name, me).id}")


@router.get("/projects/{project_id}")
def project_page(project: MemberProject, db: Db, page: int = 1, find: str = "") -> Response:
    if not visit().may("reviewer"):
        return redirect(f"/projects/{project.id}/work")
    return render(
        "projects/project.html",
        project=project,
        overview=overview(db, project.id, page, find),
        find=find,
        models={name: projects.model_for(project, name) for name in STEPS},
    )


@router.get("/projects/{project_id}/settings")
def settings_page(project: OwnerProject, db: Db) -> Response:
    return render(
        "projects/settings.html",
        project=project,
        labels=labels.scheme(db, project.id),
        uses=label_scheme.uses(db, project.id, deleted=False),
        in_use=label_scheme.uses(db, project.id),
        stages=label_scheme.STAGES,
        models=[(name, projects.model_for(project, name), step.sends) for name, step in STEPS.items()],
        protocol=MethodProtocol.model_json_schema()["properties"],
        replaced=list(filter(PromptSet(project.prompts).is_replaced, PROMPTS.values())),
        settings=get_settings(),
    )


@router.put("/projects/{project_id}/name")
def rename(project: OwnerProject, db: Db, me: Me, name: Text = "") -> Response:
    projects.rename(db, me, project, name)
    return changed()


@router.put("/projects/{project_id}/field")
def describe_field(project: OwnerProject, db: Db, me: Me, field: Text = "") -> Response:
    projects.describe_field(db, me, project, field)
    return changed()


@router.put("/projects/{project_id}/vocabulary")
def set_vocabulary(project: OwnerProject, db: Db, me: Me, vocabulary: Text = "") -> Response:
    projects.set_vocabulary(db, me, project, vocabulary)
    return changed()


@router.put("/projects/{project_id}/protocol/{name}")
def set_protocol(project: OwnerProject, name: str, db: Db, me: Me, value: Text = "") -> Response:
    protocol_settings.change(db, me, project, name, value)
    return changed()


@router.put("/projects/{project_id}/models/{name}")
def choose_model(project: OwnerProject, db: Db, me: Me, name: str, model: Text = "") -> Response:
    projects.choose_model(db, me, project, step_named(name).kind, model)
    return changed()


@router.post("/projects/{project_id}/models/gemini")
def choose_gemini(project: OwnerProject, db: Db, me: Me) -> Response:
    projects.choose_gemini(db, me, project)
    return redirect(f"/projects/{project.id}/settings")


@router.post("/projects/{project_id}/labels")
def add_label(project: OwnerProject, db: Db, me: Me, name: Text = "", definition: Text = "") -> Response:
    label_scheme.add(db, me, project.id, name, definition)
    return changed()


@router.put("/projects/{project_id}/labels/{label_id}")
def describe_label(
    label: OwnedLabel,
    db: Db,
    me: Me,
    stages: Annotated[list[str], Form(default_factory=list)],
    name: Text = "",
    definition: Text = "",
) -> Response:
    label_scheme.describe(db, me, label, name, definition, stages)
    return changed()


@router.post("/projects/{project_id}/labels/{label_id}/move")
def move_label(label: OwnedLabel, way: Literal["up", "down"], db: Db, me: Me) -> Response:
    label_scheme.move(db, me, label, up=way == "up")
    return changed()


@router.delete("/projects/{project_id}/labels/{label_id}")
def remove_label(label: OwnedLabel, db: Db, me: Me) -> Response:
    label_scheme.remove(db, me, label)
    return changed()


@router.post("/projects/{project_id}/labels/{label_id}/restore")
def restore_label(label: OwnedLabel, db: Db, me: Me) -> Response:
    label_scheme.restore(db, me, label)
    return changed()
