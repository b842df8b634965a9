from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.core.errors import NotFoundError
from benchside.db.tables import JobKind
from benchside.jobs.estimates import estimate
from benchside.operations.steps import STEPS
from benchside.projects import prompt_overrides
from benchside.projects import service as projects
from benchside.prompts.catalog import PROMPTS, PromptSet, prompt_named
from benchside.prompts.glossary import PLACEHOLDER_MEANINGS
from benchside.questions import prompt_trials
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import changed, confirm_cost, render

router = APIRouter()
Text = Annotated[str, Form()]
Texts = Annotated[list[str], Form(default_factory=list)]


@router.get("/projects/{project_id}/prompts/{name}")
def prompt_page(project: OwnerProject, name: str, db: Db, recording: str = "") -> Response:
    prompt = prompt_named(name)
    model = projects.model_for(project, prompt.step)
    offered = [each for each in recordings.of_project(db, project.id) if not each.interview_of_id]
    chosen = next((each for each in offered if each.id == recording), offered[0] if offered else None)
    on_spans = prompt.step == JobKind.QUESTIONS
    job, exchanges = prompt_trials.last(db, project.id, prompt)
    return render(
        "tuning/prompt.html",
        project=project,
        prompt=prompt,
        prompts=PROMPTS.values(),
        used=[each for each in PROMPTS.values() if prompt_overrides.is_used(project, each)],
        wording=PromptSet(project.prompts),
        meanings=PLACEHOLDER_MEANINGS,
        model=model,
        can_try=prompt.step in prompt_trials.STEPS,
        recordings=offered,
        chosen=chosen,
        subjects=prompt_trials.subjects(db, chosen, prompt, model) if chosen and on_spans else None,
        job=job,
        exchanges=exchanges,
    )


@router.put("/projects/{project_id}/prompts/{name}")
def replace_prompt(project: OwnerProject, db: Db, me: Me, name: str, texts: Texts) -> Response:
    prompt_overrides.replace(db, me, project, prompt_named(name), texts)
    return Response(status_code=204, headers={"HX-Refresh": "true"})


@router.delete("/projects/{project_id}/prompts/{name}")
def restore_prompt(project: OwnerProject, db: Db, me: Me, name: str) -> Response:
    prompt_overrides.restore(db, me, project, prompt_named(name))
    return Response(status_code=204, headers={"HX-Refresh": "true"})


@router.post("/projects/{project_id}/prompts/{name}/trials")
def try_prompt(
    project: OwnerProject,
    name: str,
    db: Db,
    me: Me,
    texts: Texts,
    recording: Text = "",
    subject: Text = "",
    confirmed: Text = "",
) -> Response:
    prompt = prompt_named(name)
    chosen = next((each for each in recordings.of_project(db, project.id) if each.id == recording), None)
    if chosen is None:
        raise NotFoundError("There is no such recording in this project.")
    model, trial = (
        projects.model_for(project, prompt.step),
        prompt_trials.planned(project, prompt, texts, subject),
    )
    requests = prompt_trials.requests(db, chosen, trial)
    if model.hosted and confirmed != str(model):
        url, cost = f"/projects/{project.id}/prompts/{name}/trials", estimate(db, project.id, model, requests)
        fields = {"texts": texts, "recording": recording, "subject": subject}
        return confirm_cost(url, model, STEPS[prompt.step].sends, cost, fields)
    prompt_trials.start(db, me, chosen, trial)
    return changed()
