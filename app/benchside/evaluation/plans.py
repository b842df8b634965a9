"""What is to be evaluated, and whether it can be."""

from collections.abc import Iterator, Sequence
from itertools import product

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.analysis.items import STAGE1, Period
from benchside.analysis.options import lettered, rotated
from benchside.analysis.settings import BLIND, Setting
from benchside.db import fetch
from benchside.errors import InputError
from benchside.evaluation import hardness
from benchside.evaluation.materials import material_of
from benchside.jobs.estimates import input_tokens
from benchside.model_names import BUILTIN_PROMPT_TOKENS, ModelName
from benchside.projects.models import Project
from benchside.projects.protocol import Protocol
from benchside.prompts import answering
from benchside.prompts.answering import Asked, Delivery
from benchside.prompts.catalog import Wording
from benchside.prompts.request import Request
from benchside.questions import service as questions
from benchside.questions.service import Current
from benchside.recordings.models import Recording
from benchside.releases import service as releases
from benchside.releases.models import Release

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
    def part(self) -> str:
        parts = (self.stage, self.hard_by and "hard", self.limit and f"limit{self.limit}")
        return "".join(f"_{each}" for each in parts if each)

    def variant(self, setting: Setting) -> str:
        frames, clip = self.delivery.frames, self.delivery.max_clip_seconds
        uses_frames = ModelName.parse(self.model).provider == "openai"
        said = (uses_frames and f"{frames} frames", clip and f"{clip:g} s clips")
        return "" if setting.no_video else ", ".join(str(each) for each in said if each)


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
    if not items:
        raise InputError("There are no accepted items to evaluate. Accept some in Review first.")
    if plan.stage and not (items := [each for each in items if each.item.group == plan.stage]):
        raise InputError(f"None of these items is of stage “{plan.stage}”.")
    if plan.hard_by:
        items = hardness.only_hard(db, project_id, plan.hard_by, items)
    return items[: plan.limit]


def forms(current: Current, *, circular: bool) -> list[tuple[dict[str, str], str]]:
    """The lettered options and the correct letter, under each rotation that is asked."""
    item, revision = current
    choices, letter = lettered(item.key, revision.answer, revision.distractors)
    return [rotated(choices, letter, turn) for turn in range(len(choices) if circular else 1)]


class Exam:
    """A plan's items with all that goes with them. Once made, it needs no database."""

    def __init__(self, db: Session, project: Project, plan: Plan, items: Sequence[Current]) -> None:
        self.plan, self.items, self.wording = plan, items, Wording(plan.prompts)
        self._settings = {each.setting: Setting.parse(each.setting) for each in plan.sittings}
        self._clip_seconds = Protocol(**project.protocol).clip_seconds
        with_text = any(setting.has_text for setting in self._settings.values())
        self._recordings = {
            id_: fetch(db, Recording, id_) for id_ in {item.recording_id for item, _ in items}
        }
        self._materials = {
            id_: material_of(db, each, plan.release_id, with_text=with_text)
            for id_, each in self._recordings.items()
        }

    def request(self, setting: str, temperature: float, current: Current, choices: dict[str, str]) -> Request:
        item, revision = current
        reference = _period(revision.reference_start, revision.reference_end)
        clip = _period(revision.window_start, revision.window_end)
        if reference and not clip:
            clip = Period(reference.start - self._clip_seconds / 2, reference.start + self._clip_seconds / 2)
        asked = Asked(item.group, revision.question, choices, revision.current_point, reference, clip)
        material = self._materials[item.recording_id]
        return answering.request(
            self.wording, self._settings[setting], self.plan.delivery, material, asked, temperature
        )

    def requests(self) -> Iterator[Request]:
        for sitting, current in product(self.plan.sittings, self.items):
            for choices, _ in forms(current, circular=self.plan.circular):
                yield self.request(sitting.setting, sitting.temperature, current, choices)

    def check(self) -> None:
        """Refuse what would give a model less than its setting promises."""
        model = ModelName.parse(self.plan.model)
        for setting in self._settings.values():
            if not setting.no_video and not model.sees_video:
                raise InputError(
                    f"{model.id} sees no video, so it cannot serve the setting “{setting.title}”. "
                    "Choose a model that does, or a setting without video, such as blind."
                )
            if setting != BLIND:
                self._check_recordings(setting)
        if model.provider == "builtin" and any(
            input_tokens(model, each) > BUILTIN_PROMPT_TOKENS for each in self.requests()
        ):
            raise InputError(
                f"Some prompts are longer than the {BUILTIN_PROMPT_TOKENS:,} tokens that {model.id} takes. "
                "Choose a setting with less text, or another model."
            )

    def _check_recordings(self, setting: Setting) -> None:
        for id_, material in self._materials.items():
            texts = (material.documents, material.goals, material.actions, material.timeline)
            lacks = {
                "video": not setting.no_video and not material.media,
                "transcript": setting.raw_transcript and not material.transcript,
                "goal, spans or timeline": setting.has_text and not setting.raw_transcript and not any(texts),
            }
            for what in filter(lacks.__getitem__, lacks):
                raise InputError(
                    f"{self._recordings[id_].name} has no {what}, which the setting “{setting.title}” needs. "
                    "Add that, or evaluate it blind (--no-video --no-text)."
                )
        for item, revision in self.items:
            if item.group == STAGE1 and revision.reference_end is None:
                raise InputError(
                    f"{self._recordings[item.recording_id].name}, {item.key} has no times, so its clip "
                    "and the text before it are unknown. Import its item_metadata.json."
                )


def _period(start: float | None, end: float | None) -> Period | None:
    return None if start is None or end is None else Period(start, end)
