"""Turning the page's form into plans: every model, in every condition, with every repeat."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName, requested_model
from benchside.core.wording import applicable
from benchside.db.tables import Account, Job, Project
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.plans import EvaluationPlan
from benchside.evaluation.prepared_plans import PreparedPlan
from benchside.formats.conditions import BLIND, FLAGS, Condition
from benchside.jobs.estimates import CostEstimate, estimate
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.prompts import judging
from benchside.prompts.answer_requests import CONTEXT_SECONDS, DeliveryOptions
from benchside.prompts.request import Request
from benchside.prompts.sampling import MAX_FPS, MAX_RESOLUTION, MIN_FPS, MIN_RESOLUTION
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.tasks.registry import task_named


class EvaluationForm(BaseModel):
    model: list[str] = Field([], max_length=20)
    task: str = CHOICE_TASK
    judge: str = ""
    setting: list[str] = []
    flag: list[str] = []  # together, these make one more condition
    find_hard: bool = False
    repeats: int = Field(1, ge=1, le=plans.MAX_REPEATS)
    temperature: float = Field(0, ge=0, le=2)
    release: str = ""
    recording: str = ""
    stage: str = ""
    hard_by: str = ""
    limit: int | None = Field(None, ge=1)
    circular: bool = False
    frames: int | None = Field(None, ge=1, le=1000)
    sampling: plans.Sampling | None = None
    resolution: int | None = Field(None, ge=MIN_RESOLUTION, le=MAX_RESOLUTION)
    fps: float | None = Field(None, ge=MIN_FPS, le=MAX_FPS)
    max_clip_seconds: float | None = Field(None, ge=1)
    no_cache: bool = False
    context_seconds: float = Field(CONTEXT_SECONDS, ge=0, le=1e6)
    force_thinking: bool = False
    confirmed: bool = False

    @property
    def conditions(self) -> list[Condition]:
        ablation = [Condition(**{flag: flag in self.flag for flag in FLAGS})] if self.flag else []
        chosen = [BLIND] if self.find_hard else [*map(Condition.parse, self.setting), *ablation]
        return list(map(task_named(self.task).condition_for, chosen))

    @property
    def sends(self) -> str:
        task = task_named(self.task)
        phrases = applicable(
            "the questions" if task.judged else "the questions and their options",
            any(not each.no_video for each in self.conditions)
            and ("the videos" if task.shows_original else "silent video"),
            any(each.has_text for each in self.conditions) and "what is said and done in the recordings",
            self.judge and "and, to judge, the answers and their references",
        )
        return "; ".join(phrases)


def plans_for(db: Session, project: Project, form: EvaluationForm) -> list[EvaluationPlan]:
    if not form.model or not form.conditions:
        raise InputError("Choose at least one model and one condition.")
    ids = [each.id for each in recordings.of_project(db, project.id) if form.recording in ("", each.id)]
    task = task_named(form.task)
    plan = EvaluationPlan(
        model="",
        task=task.name,
        judge=str(requested_model(form.judge)) if form.judge else None,
        sittings=plans.FIND_HARD_RUNS,
        recording_ids=ids,
        release_id=releases.named(db, project.id, form.release).id if form.release else None,
        stage=form.stage or None,
        limit=form.limit,
    )
    if not form.find_hard:
        plan.sittings = plans.run_configs(form.conditions, form.temperature, form.repeats)
        plan.hard_by, plan.circular = form.hard_by or None, form.circular
        plan.delivery = DeliveryOptions(
            frames=form.frames or task.frames,
            max_clip_seconds=form.max_clip_seconds,
            cache=not form.no_cache,
            context_seconds=form.context_seconds,
            force_thinking=form.force_thinking,
            focus=plans.focus_for(task, form.conditions, form.sampling, form.resolution, form.fps),
        )
    names = dict.fromkeys(str(requested_model(name)) for name in form.model)
    return [plan.model_copy(update={"model": name}) for name in names]


def costs(db: Session, project: Project, prepared: Sequence[PreparedPlan]) -> dict[ModelName, CostEstimate]:
    """Estimate the hosted models' costs. An answer to be judged is taken to be as long as its reference."""
    requests: dict[ModelName, list[Iterable[Request]]] = defaultdict(list)
    for each in prepared:
        answerer, *judges = each.plan.models
        requests[answerer].append(each.requests())
        for judge in judges:
            asked = [revision for _, revision in each.items] * len(each.plan.sittings)
            requests[judge].append(
                [judging.judge_request(row.question, row.answer, row.answer, small=False) for row in asked]
            )
    hosted = (model for model in requests if model.hosted)
    return {model: estimate(db, project.id, model, chain(*requests[model])) for model in hosted}


def start(db: Session, actor: Account, project: Project, prepared: Sequence[PreparedPlan]) -> list[Job]:
    """The first plan's models become the project's choice for the next evaluation."""
    for step, model in zip(("evaluate", "judge"), prepared[0].plan.models, strict=False):
        projects.remember_model(project, step, str(model))
    started = [evaluation.start(db, project.id, each) for each in prepared]
    activity.log(db, actor, project.id, "started an evaluation")
    return started
