from fastapi import APIRouter, Request, Response

from benchside.core.errors import NotFoundError
from benchside.db.tables import JobKind
from benchside.operations.steps import STEPS
from benchside.projects import prompt_overrides
from benchside.projects import service as projects
from benchside.prompts.catalog import PROMPTS, PromptSet, prompt_named
from benchside.prompts.glossary import PLACEHOLDER_MEANINGS
from benchside.questions import prompt_trials
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.forms import FormList, FormText
from benchside.web.pages import changed, confirm_cost, htmx_refresh, render
from benchside.web.urls import url_for

router = APIRouter()


@router.get("/projects/{project_id}/prompts/{name}")
def prompt_page(request: Request, project: OwnerProject, name: str, db: Db, recording: str = "") -> Response:
    prompt = prompt_named(name)
    model = projects.model_for(project, prompt.step)
    experiments = [each for each in recordings.of_project(db, project.id) if not each.interview_of_id]
    selected = next(
        (each for each in experiments if each.id == recording), experiments[0] if experiments else None
    )
    on_spans = prompt.step in (JobKind.QUESTIONS, JobKind.SCREEN)
    job, exchanges = prompt_trials.last(db, project.id, prompt)
    return render(
        request,
        "prompts/prompt.html",
        project=project,
        prompt=prompt,
        prompts=prompt_overrides.listed(project),
        used=[each for each in PROMPTS.values() if prompt_overrides.is_used(project, each)],
        prompt_set=PromptSet(project.prompts),
        meanings=PLACEHOLDER_MEANINGS,
        model=model,
        can_try=prompt.step in prompt_trials.STEPS,
        recordings=experiments,
        selected=selected,
        subjects=prompt_trials.eligible_slots(db, selected, prompt, model) if selected and on_spans else None,
        job=job,
        exchanges=exchanges,
    )


@router.put("/projects/{project_id}/prompts/{name}")
def replace_prompt(project: OwnerProject, db: Db, me: Me, name: str, texts: FormList) -> Response:
    prompt_overrides.replace(db, me, project, prompt_named(name), texts)
    return htmx_refresh()


@router.delete("/projects/{project_id}/prompts/{name}")
def restore_prompt(project: OwnerProject, db: Db, me: Me, name: str) -> Response:
    prompt_overrides.restore(db, me, project, prompt_named(name))
    return htmx_refresh()


@router.post("/projects/{project_id}/prompts/{name}/trials")
def try_prompt(
    project: OwnerProject,
    name: str,
    db: Db,
    me: Me,
    texts: FormList,
    recording: FormText = "",
    subject: FormText = "",
    confirmed: FormText = "",
) -> Response:
    prompt = prompt_named(name)
    selected = next((each for each in recordings.of_project(db, project.id) if each.id == recording), None)
    if selected is None:
        raise NotFoundError("There is no such recording in this project.")
    model = projects.model_for(project, prompt.step)
    trial = prompt_trials.plan_trial(project, prompt, texts, subject)
    requests = prompt_trials.requests(db, selected, trial)
    if model.hosted and confirmed != str(model):
        url = url_for("try_prompt", project_id=project.id, name=name)
        fields = {"texts": texts, "recording": recording, "subject": subject}
        return confirm_cost(db, project.id, url, model, STEPS[prompt.step].sends, requests, **fields)
    prompt_trials.start(db, me, selected, trial)
    return changed()
