from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response

from benchside.analysis.items import STAGE1
from benchside.annotation import guidelines, label_scheme
from benchside.core.errors import InputError, NotFoundError
from benchside.core.settings import get_settings
from benchside.core.versions import version_of
from benchside.db.tables import DistractorMode, JobKind, Label
from benchside.jobs import limits, profile_tests, spending
from benchside.operations import deletion
from benchside.operations.steps import STEPS, step_named
from benchside.projects import hosting, labels, prompt_overrides
from benchside.projects import service as projects
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.prompts.protocol import MethodProtocol
from benchside.questions import protocol_settings
from benchside.questions.review import allocation, reviewers_needed
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.forms import FormFlag, FormList, FormText
from benchside.web.pages import changed, htmx_redirect, redirect, render, with_version
from benchside.web.urls import url_for

router = APIRouter()


def _label(project: OwnerProject, label_id: str, db: Db) -> Label:
    label = db.get(Label, label_id)
    if label is None or label.project_id != project.id:
        raise NotFoundError("This label is no longer in the scheme. Reload the page.")
    return label


OwnerLabel = Annotated[Label, Depends(_label)]


@router.get("/projects/{project_id}/settings")
def settings_page(request: Request, project: OwnerProject, db: Db) -> Response:
    return render(
        request,
        "settings/settings.html",
        project=project,
        labels=labels.scheme(db, project.id),
        uses=label_scheme.span_counts(db, project.id, deleted=False),
        in_use=label_scheme.span_counts(db, project.id),
        stages=label_scheme.STAGES,
        models=[(name, projects.model_for(project, name), step.sends) for name, step in STEPS.items()],
        protocol=MethodProtocol.model_json_schema()["properties"],
        replaced=list(filter(PromptSet(project.prompts).is_replaced, PROMPTS.values())),
        first_prompt=prompt_overrides.question_prompt(project, STAGE1),
        settings=get_settings(),
        profile_tests=profile_tests.latest(db, project.id),
        limits_by_model=limits.of_project(db, project),
        budget=spending.budget_of(db, project.id),
        reviewers=len(allocation.reviewers(db, project.id)),
        most_reviewers=reviewers_needed.MOST,
    )


@router.get("/projects/{project_id}/profiles")
def show_profiles(request: Request, project: OwnerProject, db: Db) -> Response:
    tests = profile_tests.latest(db, project.id)
    return render(request, "settings/profiles.html", project=project, profile_tests=tests)


@router.post("/projects/{project_id}/profiles/{name}/test")
def test_profile(project: OwnerProject, db: Db, me: Me, name: str) -> Response:
    profile_tests.start(db, me, project.id, name)
    return changed()


@router.put("/projects/{project_id}/name")
def rename_project(project: OwnerProject, db: Db, me: Me, name: FormText = "") -> Response:
    projects.rename(db, me, project, name)
    return changed()


@router.put("/projects/{project_id}/field")
def describe_field(project: OwnerProject, db: Db, me: Me, field: FormText = "") -> Response:
    projects.set_field(db, me, project, field)
    return changed()


@router.put("/projects/{project_id}/vocabulary")
def set_vocabulary(project: OwnerProject, db: Db, me: Me, vocabulary: FormText = "") -> Response:
    projects.set_vocabulary(db, me, project, vocabulary)
    return changed()


@router.put("/projects/{project_id}/distractors")
def set_distractors(
    project: OwnerProject, db: Db, me: Me, distractors: Annotated[DistractorMode, Form()]
) -> Response:
    projects.set_distractors(db, me, project, distractors)
    return changed()


@router.put("/projects/{project_id}/reviewers")
def set_reviewers_needed(
    request: Request, project: OwnerProject, db: Db, me: Me, number: Annotated[int, Form()]
) -> Response:
    moved = reviewers_needed.change(db, me, project, number)
    reviewers = len(allocation.reviewers(db, project.id))
    return render(
        request, "settings/reviewers_effect.html", project=project, moved=moved, reviewers=reviewers
    )


@router.put("/projects/{project_id}/protocol/{name}")
def set_protocol(project: OwnerProject, name: str, db: Db, me: Me, value: FormText = "") -> Response:
    protocol_settings.change(db, me, project, name, value)
    return changed()


@router.put("/projects/{project_id}/models/{name}")
def choose_model(
    project: OwnerProject, db: Db, me: Me, name: str, model: FormText = "", same: FormFlag = False
) -> Response:
    if same and name == JobKind.SCREEN:
        projects.screen_with_writer(db, me, project)
    else:
        projects.choose_model(db, me, project, step_named(name).kind, model)
    return changed()


@router.post("/projects/{project_id}/models/gemini")
def choose_gemini(project: OwnerProject, db: Db, me: Me) -> Response:
    projects.choose_gemini(db, me, project)
    return redirect(url_for("settings_page", project_id=project.id))


@router.post("/projects/{project_id}/labels")
def add_label(
    project: OwnerProject, db: Db, me: Me, name: FormText = "", definition: FormText = ""
) -> Response:
    label_scheme.add(db, me, project.id, name, definition)
    return changed()


@router.put("/projects/{project_id}/labels/{label_id}")
def change_label(
    label: OwnerLabel,
    db: Db,
    me: Me,
    stages: FormList,
    name: FormText = "",
    definition: FormText = "",
) -> Response:
    label_scheme.describe(db, me, label, name, definition, stages)
    return changed()


@router.get("/projects/{project_id}/labels/{label_id}/guidelines")
def guidelines_editor(request: Request, label: OwnerLabel) -> Response:
    texts = {name: guidelines.text_of(label, name) for name in guidelines.PARTS}
    parts = [(name, guidelines.PARTS[name], text, version_of(text)) for name, text in texts.items()]
    return render(request, "settings/guidelines.html", label=label, parts=parts)


@router.put("/projects/{project_id}/labels/{label_id}/guidelines/{part}")
def write_guidelines(
    label: OwnerLabel, part: guidelines.PartName, db: Db, me: Me, text: FormText = "", version: FormText = ""
) -> Response:
    return with_version(Response(status_code=204), guidelines.write(db, me, label, part, text, version))


@router.post("/projects/{project_id}/labels/{label_id}/move")
def move_label(label: OwnerLabel, way: Literal["up", "down"], db: Db, me: Me) -> Response:
    label_scheme.move(db, me, label, up=way == "up")
    return changed()


@router.delete("/projects/{project_id}/labels/{label_id}")
def remove_label(label: OwnerLabel, db: Db, me: Me) -> Response:
    label_scheme.remove(db, me, label)
    return changed()


@router.post("/projects/{project_id}/labels/{label_id}/restore")
def restore_label(label: OwnerLabel, db: Db, me: Me) -> Response:
    label_scheme.restore(db, me, label)
    return changed()


@router.put("/projects/{project_id}/hosting")
def set_hosting(project: OwnerProject, db: Db, me: Me, forbidden: FormFlag = False) -> Response:
    hosting.set_allowed(db, me, project, allowed=not forbidden)
    return changed()


@router.post("/projects/{project_id}/withdrawals")
def delete_recording(project: OwnerProject, db: Db, me: Me, name: FormText = "") -> Response:
    """The recording's name must be typed, so that a slip of the mouse cannot delete it."""
    if (recording := recordings.named(db, project.id, name)) is None:
        raise InputError(f"This project has no recording called “{name}”. Type its name exactly.")
    deletion.delete_for_good(db, me, recording)
    return htmx_redirect(url_for("jobs_page", project_id=project.id))
