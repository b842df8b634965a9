"""From the page's form to plans: models by settings by repeats."""

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.analysis.settings import BLIND, FLAGS, Setting
from benchside.errors import InputError
from benchside.evaluation import plans
from benchside.evaluation.plans import Plan
from benchside.model_names import ModelName
from benchside.projects.models import Project
from benchside.prompts.answering import Delivery
from benchside.prompts.request import MOST_FRAMES
from benchside.recordings import service as recordings
from benchside.releases import service as releases


class Order(BaseModel):
    model: list[str] = Field([], max_length=20)
    setting: list[str] = []
    flag: list[str] = []  # together, these make one more setting
    find_hard: bool = False
    repeats: int = Field(1, ge=1, le=plans.MOST_REPEATS)
    temperature: float = Field(0, ge=0, le=2)
    release: str = ""
    recording: str = ""
    stage: str = ""
    hard_by: str = ""
    limit: int | None = Field(None, ge=1)
    circular: bool = False
    frames: int = Field(MOST_FRAMES, ge=1, le=1000)
    max_clip_seconds: float | None = Field(None, ge=1)
    no_cache: bool = False
    confirmed: bool = False

    @property
    def settings(self) -> list[Setting]:
        ablation = [Setting(**{flag: flag in self.flag for flag in FLAGS})] if self.flag else []
        return [BLIND] if self.find_hard else [*map(Setting.parse, self.setting), *ablation]

    @property
    def sends(self) -> str:
        video = any(not each.no_video for each in self.settings) and "silent video"
        text = any(each.has_text for each in self.settings) and "what is said and done in the recordings"
        return "; ".join(str(each) for each in ("the questions and their options", video, text) if each)


def plans_for(db: Session, project: Project, order: Order) -> list[Plan]:
    if not order.model or not order.settings:
        raise InputError("Choose at least one model and one setting.")
    ids = [each.id for each in recordings.of_project(db, project.id) if order.recording in ("", each.id)]
    scope = Plan(
        model="",
        sittings=plans.FINDING_HARD,
        recording_ids=ids,
        release_id=releases.named(db, project.id, order.release).id if order.release else None,
        stage=order.stage or None,
        limit=order.limit,
    )
    if not order.find_hard:
        scope.sittings = plans.sittings(order.settings, order.temperature, order.repeats)
        scope.hard_by, scope.circular = order.hard_by or None, order.circular
        scope.delivery = Delivery(
            frames=order.frames, max_clip_seconds=order.max_clip_seconds, cache=not order.no_cache
        )
    names = dict.fromkeys(str(ModelName.parse(name)) for name in order.model)
    return [scope.model_copy(update={"model": name}) for name in names]
