"""What is to be evaluated."""

from collections.abc import Collection, Sequence
from itertools import product

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from benchside.analysis.items import CHOICE, in_order
from benchside.analysis.options import rotated
from benchside.analysis.settings import BLIND, Setting, spelled
from benchside.db import fetch
from benchside.errors import InputError
from benchside.evaluation import hardness
from benchside.model_names import ModelName
from benchside.prompts.answering import Delivery
from benchside.questions import service as questions
from benchside.questions.models import Item
from benchside.questions.service import Current, as_asked
from benchside.releases import service as releases
from benchside.releases.models import Release
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS
from benchside.wording import given

MOST_REPEATS = 20


class Sitting(BaseModel):
    """One run of a plan."""

    setting: str
    temperature: float = Field(0, ge=0, le=2)
    repeat: int = 0


FINDING_HARD = [Sitting(setting=str(BLIND), temperature=min(repeat, 1), repeat=repeat) for repeat in range(3)]


class Plan(BaseModel):
    """The options of a job that evaluates one model. Its runs are resumed together."""

    model: str
    task: str = CHOICE
    judge: str | None = None
    sittings: list[Sitting]
    recording_ids: list[str]
    release_id: str | None = None
    drafts: bool = False
    stage: str | None = None
    hard_by: str | None = None
    limit: int | None = Field(None, ge=1)
    circular: bool = False
    delivery: Delivery = Delivery()
    prompts: dict[str, str] = {}  # the replaced templates, as they were when it began

    @property
    def models(self) -> list[ModelName]:
        """The one that answers, and then any judge."""
        return [ModelName.parse(each) for each in (self.model, self.judge) if each]

    @property
    def part(self) -> str:
        parts = given(self.stage, self.hard_by and "hard", self.limit and f"limit{self.limit}")
        return "".join(f"_{each}" for each in parts)

    def variant(self, setting: Setting) -> str:
        delivery, heeded, video = self.delivery, TASKS[self.task].options, not setting.no_video
        phrases = given(
            video and ModelName.parse(self.model).provider == "openai" and f"{delivery.frames} frames",
            video and delivery.max_clip_seconds and f"{delivery.max_clip_seconds:g} s clips",
            setting != BLIND and "context_seconds" in heeded and f"{delivery.context_seconds:g} s of context",
            delivery.force_thinking and "thinking forced",
        )
        return ", ".join(phrases)

    def check(self) -> None:
        """Refuse what its task would ignore."""
        task, usual = TASKS[self.task], Delivery()
        changed = {name for name, value in self.delivery if value != getattr(usual, name)}
        unheeded = given(
            *("no_cache" if name == "cache" else name for name in changed - task.options - {"frames"}),
            self.circular and self.task != CHOICE and "circular",
            self.judge and not task.judged and "judge",
            self.sittings == FINDING_HARD and task.judged and "find_hard",
        )
        if unheeded:
            raise InputError(
                f"{spelled(min(unheeded))} does not apply to the task {self.task}. Leave it out."
            )


def sittings(settings: Sequence[Setting], temperature: float, repeats: int) -> list[Sitting]:
    numbers = range(1, repeats + 1) if repeats > 1 else [0]
    return [
        Sitting(setting=str(setting.checked()), temperature=temperature, repeat=repeat)
        for setting, repeat in product(dict.fromkeys(settings), numbers)
    ]


def items_of(db: Session, project_id: str, plan: Plan) -> list[Current]:
    if plan.release_id:
        frozen = releases.items_of(db, fetch(db, Release, plan.release_id))
        items = [each for each in frozen if each.item.recording_id in plan.recording_ids]
    else:
        items = list(questions.current(db, plan.recording_ids, questions.usable_states(drafts=plan.drafts)))
    task = TASKS[plan.task]
    items = [each for each in items if task.asks(each.item.task, each.item.group)]
    if not items:
        kinds = f" of {' or '.join(task.groups)}" if task.groups else ""
        raise InputError(f"There are no accepted items{kinds} to evaluate. Accept some in Review first.")
    if task.of_items != CHOICE:
        items.sort(key=lambda each: each.item.position or 0)
    if plan.stage and not (items := [each for each in items if each.item.group == plan.stage]):
        raise InputError(f"None of these items is of stage “{plan.stage}”.")
    if plan.hard_by:
        items = hardness.only_hard(db, project_id, plan.hard_by, items)
    return items[: plan.limit]


def kinds_in(db: Session, recording_ids: Collection[str]) -> list[tuple[str, str]]:
    """The task and the group of these recordings' items."""
    query = select(Item.task, Item.group).where(col(Item.recording_id).in_(recording_ids))
    kinds = db.exec(query.distinct()).all()
    groups = in_order({group for _, group in kinds})
    return sorted(kinds, key=lambda kind: groups.index(kind[1]))


def tasks_in(db: Session, recording_ids: Collection[str]) -> list[Task]:
    """Those that have something to ask about these recordings."""
    kinds = kinds_in(db, recording_ids)
    return [task for task in TASKS.values() if any(task.asks(*kind) for kind in kinds)] or [TASKS[CHOICE]]


def forms(task: Task, current: Current, *, circular: bool) -> list[tuple[dict[str, str], str]]:
    """The options by label and the correct label, under each rotation that is asked."""
    choices, correct = task.form(*as_asked(*current))
    turns = range(1, len(choices)) if circular else ()
    return [(choices, correct), *(rotated(choices, correct, turn) for turn in turns)]
