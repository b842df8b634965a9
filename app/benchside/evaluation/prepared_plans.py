"""A plan's requests, and whether they can be made."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from sqlmodel import Session

from benchside.analysis.items import CHOICE_TASK, STAGE1
from benchside.core.errors import InputError
from benchside.core.model_names import BUILTIN_PROMPT_TOKENS, ModelName
from benchside.core.times import Period
from benchside.core.wording import counted, short_list
from benchside.db import fetch
from benchside.db.tables import Project, Recording
from benchside.evaluation.materials import material_of
from benchside.evaluation.plans import EvaluationPlan, rotations
from benchside.formats.conditions import BLIND, Condition
from benchside.jobs.estimates import input_tokens
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.catalog import PromptSet
from benchside.prompts.protocol import MethodProtocol
from benchside.prompts.request import Request
from benchside.prompts.template import version
from benchside.questions.service import ItemRevision
from benchside.tasks.registry import TASKS


class PreparedPlan:
    """A plan's items with all that goes with them. Once made, it needs no database."""

    def __init__(
        self, db: Session, project: Project, plan: EvaluationPlan, items: Sequence[ItemRevision]
    ) -> None:
        self.plan, self.task, self.items, self._wording = (
            plan,
            TASKS[plan.task],
            items,
            PromptSet(plan.prompts),
        )
        self._settings = {each.setting: Condition.parse(each.setting) for each in plan.sittings}
        self._clip_seconds = MethodProtocol(**project.protocol).clip_seconds
        with_text = any(setting.has_text for setting in self._settings.values())
        self._recordings = {
            id_: fetch(db, Recording, id_) for id_ in {item.recording_id for item, _ in items}
        }
        self._materials = {
            id_: material_of(db, each, plan.release_id, with_text=with_text)
            for id_, each in self._recordings.items()
        }

    @property
    def prompt_version(self) -> str:
        return version(*map(self._wording.text, self.task.templates))

    def occasion(self, setting: str, temperature: float, recording_id: str) -> RequestContext:
        material = self._materials[recording_id]
        return RequestContext(
            self._wording, self._settings[setting], self.plan.delivery, material, temperature
        )

    def request(self, occasion: RequestContext, current: ItemRevision, choices: dict[str, str]) -> Request:
        item, revision = current
        reference, clip = revision.reference, revision.window
        if reference and not clip:
            clip = Period(reference.start - self._clip_seconds / 2, reference.start + self._clip_seconds / 2)
        asked = AskedItem(item.group, revision.question, choices, revision.current_point, reference, clip)
        return self.task.request(occasion, asked)

    def requests(self) -> Iterator[Request]:
        for sitting, current in product(self.plan.sittings, self.items):
            if not self.lack(sitting.setting, current.item.recording_id):
                occasion = self.occasion(sitting.setting, sitting.temperature, current.item.recording_id)
                for choices, _ in rotations(self.task, current, circular=self.plan.circular):
                    yield self.request(occasion, current, choices)

    def lack(self, setting: str, recording_id: str) -> str | None:
        """Why the recording cannot give what the setting promises."""
        wanted, material = self._settings[setting], self._materials[recording_id]
        texts = (material.documents, material.goals, material.actions, material.timeline)
        reads_transcript = wanted.raw_transcript or self.task.item_task != CHOICE_TASK
        video = material.original if self.task.shows_original else material.media
        if not wanted.no_video and not video:
            what = "video"
        elif wanted.has_text and reads_transcript and not material.transcript:
            what = "transcript"
        elif wanted.has_text and not reads_transcript and not any(texts):
            what = "goal, spans or timeline"
        else:
            return None
        name = self._recordings[recording_id].name
        return f"{name} has no {what}, which the setting “{wanted.title}” needs."

    @property
    def shortfall(self) -> str | None:
        """What of a benchmark cannot be asked, and will count as failed."""
        short = Counter(
            self._recordings[item.recording_id].name
            for item, _ in self.items
            if any(self.lack(each, item.recording_id) for each in self._settings)
        )
        with_text = any(each.has_text for each in self._settings.values())
        what = "a video or a transcript" if with_text else "a video"
        said = f"{counted(short.total(), 'question')} will count as failed, for want of {what}"
        return f"{said}: {short_list(sorted(short))}." if short else None

    def check(self) -> None:
        """Refuse what would give a model less than its setting promises."""
        model = ModelName.parse(self.plan.model)
        for name, setting in self._settings.items():
            if not setting.no_video and not model.sees_video:
                raise InputError(
                    f"{model.id} sees no video, so it cannot serve the setting “{setting.title}”. "
                    "Choose a model that does, or a setting without video, such as blind."
                )
            if setting != BLIND:
                self._check_recordings(name)
        sizes = (input_tokens(model, each) for each in self.requests())
        if model.builtin and any(size > BUILTIN_PROMPT_TOKENS for size in sizes):
            raise InputError(
                f"Some prompts are longer than the {BUILTIN_PROMPT_TOKENS:,} tokens that {model.id} takes. "
                "Choose a setting with less text, or another model."
            )

    def _check_recordings(self, setting: str) -> None:
        """A published benchmark's videos come and go, so it runs with those that there are."""
        lacks = sorted(filter(None, (self.lack(setting, id_) for id_ in self._materials)))
        is_own = self.task.item_task == CHOICE_TASK
        if lacks and (is_own or len(lacks) == len(self._materials)):
            remedy = "Add that" if is_own else "Name the videos' folder with --video-dir"
            raise InputError(f"{lacks[0]} {remedy}, or evaluate it blind (--no-video --no-text).")
        for item, revision in self.items:
            if is_own and item.group == STAGE1 and revision.reference is None:
                raise InputError(
                    f"{self._recordings[item.recording_id].name}, {item.key} has no times, so its clip "
                    "and the text before it are unknown. Import its item_metadata.json."
                )
