"""What is to be evaluated."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE
from benchside.analysis.items import CHOICE_TASK, plain_title, sorted_groups
from benchside.analysis.options import rotated_options
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.wording import applicable, counted
from benchside.db import fetch
from benchside.db.tables import Item, JobKind, Release
from benchside.evaluation import hard_items
from benchside.evaluation.limits import first_whole
from benchside.formats.conditions import BLIND, Condition
from benchside.jobs.options import ModelJobOptions
from benchside.prompts.answer_requests import DeliveryOptions
from benchside.prompts.sampling import Focus
from benchside.questions import excluded_items
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision, as_asked
from benchside.releases import service as releases
from benchside.releases import whole_sets
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS

MAX_REPEATS = 20
# These are worded to be recognised both as a field of the form and as a flag of the command.
_OPTION_TITLES = {
    "cache": "Doing without the video cache",
    "circular": "Circular asking, with the options in every position,",
    "context_seconds": "The number of seconds of context",
    "find_hard": "Finding hard items",
    "focus": "The choice of sampling",
    "force_thinking": "Asking again for think tags",
    "fps": "The number of frames a second",
    "judge": "A judge",
    "max_clip_seconds": "The length of the longest clip",
    "resolution": "The resolution",
}


class Sampling(StrEnum):
    FOCUSED = "focused"
    EVEN = "even"


class RunConfig(BaseModel):
    """One run of a plan."""

    setting: str
    temperature: float = Field(0, ge=0, le=2)
    repeat: int = 0


FIND_HARD_RUNS = [
    RunConfig(setting=str(BLIND), temperature=min(repeat, 1), repeat=repeat) for repeat in range(3)
]


class EvaluationPlan(ModelJobOptions):
    """One model's runs, which are resumed together."""

    kind = JobKind.EVALUATE

    task: str = CHOICE_TASK
    judge: str | None = None
    sittings: list[RunConfig]
    recording_ids: list[str]
    release_id: str | None = None
    drafts: bool = False
    stage: str | None = None
    hard_by: str | None = None
    limit: int | None = Field(None, ge=1)
    circular: bool = False
    delivery: DeliveryOptions = DeliveryOptions()
    prompts: dict[str, str] = Field(default_factory=dict)  # the replaced templates, as they were at the start
    revisions: str = ""  # a digest of the revisions that it asks, so that only the same work is resumed

    @property
    def models(self) -> list[ModelName]:
        """The model that answers comes first, and then any judge."""
        return [ModelName.parse(each) for each in (self.model, self.judge) if each]

    @property
    def part(self) -> str:
        parts = applicable(self.stage, self.hard_by and "hard", self.limit and f"limit{self.limit}")
        return "".join(f"_{each}" for each in parts)

    def variant(self, condition: Condition) -> str:
        delivery, video = self.delivery, not condition.no_video
        has_context = condition != BLIND and "context_seconds" in TASKS[self.task].delivery_fields
        phrases = applicable(
            video and self._frames_phrase,
            video and delivery.focus and str(delivery.focus),
            video and delivery.max_clip_seconds and f"{delivery.max_clip_seconds:g} s clips",
            has_context and f"{delivery.context_seconds:g} s of context",
            delivery.force_thinking and "thinking forced",
        )
        return ", ".join(phrases)

    @property
    def _frames_phrase(self) -> str | None:
        frames = f"{self.delivery.frames} {'focused ' if self.delivery.focus else ''}frames"
        phrases = {"openai": frames, "gemini": f"video and {frames}" if self.delivery.focus else None}
        return phrases.get(self.model_name.provider)

    def check(self) -> None:
        """Refuse the options that the plan's task would ignore."""
        task, defaults = TASKS[self.task], DeliveryOptions()
        finds_hard = self.sittings == FIND_HARD_RUNS
        if not task.has_answers and (self.circular or self.hard_by or finds_hard):
            work = "Rotating the options" if self.circular else "Finding hard items"
            raise InputError(f"{work} needs the answers, and this data set hides them.")
        if task.is_published and self.delivery.frames > task.frames:
            raise InputError(f"A published row lists at most {task.frames} frames. Ask for no more.")
        changed = {name for name, value in self.delivery if value != getattr(defaults, name)}
        unsupported = applicable(
            *(changed - task.delivery_fields - {"frames"}),
            self.circular and not task.has_method_options and "circular",
            self.judge and not task.judged and "judge",
            finds_hard and task.judged and "find_hard",
        )
        if unsupported:
            raise _inapplicable(min(unsupported), task)

    def check_sees_video(self) -> None:
        """A model's settings can change while its job is stopped, so this is checked on resuming too."""
        model = self.model_name
        for condition in (Condition.parse(each.setting) for each in self.sittings):
            if not condition.no_video and not model.sees_video:
                raise InputError(
                    f"{model.label} sees no video, so it cannot serve the condition “{condition.title}”. "
                    "Choose a model that does, or evaluate blind, with no video and no text."
                )


def _inapplicable(option: str, task: Task) -> InputError:
    return InputError(f"{_OPTION_TITLES[option]} does not apply to the task “{task.title}”. Leave it out.")


class PlannedItems(NamedTuple):
    items: list[ItemRevision]
    left_out: list[str]  # what was, and why


def focus_for(
    task: Task,
    conditions: Sequence[Condition],
    sampling: Sampling | None,
    resolution: int | None,
    fps: float | None,
) -> Focus | None:
    """Sampling is focused by default, except in a published benchmark, which has its own protocol."""
    chosen = {name: value for name, value in (("resolution", resolution), ("fps", fps)) if value}
    if "focus" not in task.delivery_fields:
        if option := next(iter(chosen), sampling and "focus"):
            raise _inapplicable(option, task)
        return None
    if sampling == Sampling.EVEN and chosen:
        raise InputError(
            "Even sampling has a fixed resolution and frame rate. Leave them out, or choose focused."
        )
    if sampling == Sampling.EVEN or all(each.no_video for each in conditions):
        return None
    return Focus.model_validate(chosen)


def run_configs(conditions: Sequence[Condition], temperature: float, repeats: int) -> list[RunConfig]:
    numbers = range(1, repeats + 1) if repeats > 1 else [0]
    return [
        RunConfig(setting=str(condition.checked()), temperature=temperature, repeat=repeat)
        for condition, repeat in product(dict.fromkeys(conditions), numbers)
    ]


def items_of(db: Session, project_id: str, plan: EvaluationPlan) -> PlannedItems:
    """A contrast set is asked whole or not at all, unless it is asked without its options."""
    task, left_out = TASKS[plan.task], ""
    if plan.release_id:
        frozen = releases.frozen_items(db, fetch(db, Release, plan.release_id))
        items = [each for each in frozen if each.item.recording_id in plan.recording_ids]
    else:
        items = list(questions.current(db, plan.recording_ids, questions.usable_states(drafts=plan.drafts)))
    items = [each for each in items if task.asks(each.item.task, each.item.group)]
    if not items:
        kinds = f" of {' or '.join(map(plain_title, task.groups))}" if task.groups else ""
        raise InputError(f"There are no accepted items{kinds} to evaluate. Accept some in Review first.")
    if task.item_task != CHOICE_TASK:
        items.sort(key=lambda each: each.item.position or 0)
    if plan.stage and not (items := [each for each in items if each.item.group == plan.stage]):
        raise InputError(f"None of these items is of stage “{plain_title(plan.stage)}”.")
    asked, items = items, excluded_items.outside(db, items)
    excluded = excluded_items.left_out_message(len(asked) - len(items))
    if not items:
        raise InputError(f"{excluded} Nothing else is there to evaluate.")
    has_sets = task.has_method_options and any(each.revision.contrast_set for each in items)
    if has_sets and not (plan.release_id or task.is_published):
        ids, left_out = whole_sets.left_out(db, plan.recording_ids, drafts=plan.drafts)
        if not (items := [each for each in items if each.item.id not in ids]):
            raise InputError(f"{left_out} Nothing else is there to evaluate.")
    if plan.hard_by:
        items = hard_items.subset(db, project_id, plan.hard_by).among(items)
    first = first_whole(items, plan.limit) if has_sets and plan.limit else items[: plan.limit]
    if not first:
        raise InputError(f"A contrast set is asked whole, so the limit must be {SET_SIZE} or more.")
    shortened = len(first) < min(plan.limit or 0, len(items)) and (
        f"A contrast set is asked whole, so a limit of {plan.limit} gives {counted(len(first), 'item')}."
    )
    return PlannedItems(first, applicable(excluded, left_out, shortened))


def tasks_and_groups_in(db: Session, recording_ids: Collection[str]) -> list[tuple[str, str]]:
    """List the pairs of a task and a group among these recordings' items."""
    query = select(Item.task, Item.group).where(col(Item.recording_id).in_(recording_ids))
    kinds = db.exec(query.distinct()).all()
    groups = sorted_groups({group for _, group in kinds})
    return sorted(kinds, key=lambda kind: groups.index(kind[1]))


def tasks_in(db: Session, recording_ids: Collection[str]) -> list[Task]:
    """List the tasks that have something to ask about these recordings."""
    kinds = tasks_and_groups_in(db, recording_ids)
    tasks = [task for task in TASKS.values() if any(task.asks(*kind) for kind in kinds)]
    return tasks or [TASKS[CHOICE_TASK]]


def rotations(task: Task, current: ItemRevision, *, circular: bool) -> list[tuple[dict[str, str], str]]:
    """Return the options by label, and the correct label, for each rotation that is asked."""
    choices, correct = task.labelled_options(*as_asked(*current))
    offsets = range(1, len(choices)) if circular else ()
    return [(choices, correct), *(rotated_options(choices, correct, offset) for offset in offsets)]
