"""A plan's requests, and whether they can be made."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from sqlmodel import Session

from benchside.analysis.items import CHOICE_TASK, STAGE1
from benchside.core.errors import InputError
from benchside.core.model_names import BUILTIN_PROMPT_TOKENS, ModelName
from benchside.core.times import Period
from benchside.core.wording import applicable, counted, short_list
from benchside.db import fetch
from benchside.db.tables import Project, Recording
from benchside.evaluation import shown_views
from benchside.evaluation.kept_answers import Asked
from benchside.evaluation.materials import material_of, published_material
from benchside.evaluation.plans import EvaluationPlan, RunConfig, rotations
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
    """A plan's items, and all that is needed to ask them. Once made, it needs no database."""

    def __init__(
        self,
        db: Session,
        project: Project,
        plan: EvaluationPlan,
        items: Sequence[ItemRevision],
        left_out: Sequence[str] = (),
    ) -> None:
        self._left_out = left_out
        self.plan, self.task, self.items = plan, TASKS[plan.task], items
        self.kept: set[tuple[int, Asked]] = set()  # what each of its runs, by index, need not ask
        self._wording = PromptSet(plan.prompts)
        self._conditions = {each.setting: Condition.parse(each.setting) for each in plan.sittings}
        self._clip_seconds = MethodProtocol(**project.protocol).clip_seconds
        with_text = any(condition.has_text for condition in self._conditions.values())
        recording_ids = {item.recording_id for item, _ in items}
        self._recordings = {id_: fetch(db, Recording, id_) for id_ in recording_ids}
        self._materials = {
            id_: published_material(db, each)
            if self.task.is_published
            else material_of(db, each, plan.release_id, with_text=with_text)
            for id_, each in self._recordings.items()
        }

    @property
    def prompt_version(self) -> str:
        return version(*map(self._wording.text, self.task.templates))

    def variant(self, condition_name: str) -> str:
        views = (each.media for each in self._materials.values())
        return shown_views.variant(self.plan, self._conditions[condition_name], views)

    def context(self, condition_name: str, temperature: float, recording_id: str) -> RequestContext:
        condition, material = self._conditions[condition_name], self._materials[recording_id]
        return RequestContext(self._wording, condition, self.plan.delivery, material, temperature)

    def request(self, context: RequestContext, current: ItemRevision, choices: dict[str, str]) -> Request:
        item, revision = current
        reference, clip = revision.reference, revision.window
        if reference and not clip:
            clip = Period(reference.start - self._clip_seconds / 2, reference.start + self._clip_seconds / 2)
        asked = AskedItem(
            item.group, revision.question, choices, revision.current_point, reference, clip, revision.extra
        )
        return self.task.request(context, asked)

    @cached_property
    def questions(self) -> list[tuple[str, int, dict[str, str], str]]:
        """Each has its revision's id, its rotation, its options by label, and the correct label."""
        return [
            (each.revision.id, rotation, *form)
            for each in self.items
            for rotation, form in enumerate(rotations(self.task, each, circular=self.plan.circular))
        ]

    def requests(self) -> Iterator[Request]:
        for index, config in enumerate(self.plan.sittings):
            yield from (request for key, request in self.requests_of(config) if (index, key) not in self.kept)

    def requests_of(self, config: RunConfig) -> Iterator[tuple[Asked, Request]]:
        for current in self.items:
            if not self.missing_material(config.setting, current.item.recording_id):
                context = self.context(config.setting, config.temperature, current.item.recording_id)
                forms = rotations(self.task, current, circular=self.plan.circular)
                for rotation, (choices, _) in enumerate(forms):
                    yield (current.revision.id, rotation), self.request(context, current, choices)

    def missing_material(self, condition_name: str, recording_id: str) -> str | None:
        """Say what the recording lacks for this condition, if anything."""
        condition, material = self._conditions[condition_name], self._materials[recording_id]
        texts = (material.documents, material.goals, material.actions, material.timeline)
        reads_transcript = condition.raw_transcript or self.task.item_task != CHOICE_TASK
        video = material.original if self.task.shows_original else material.media
        if not condition.no_video and not video:
            what = "video"
        elif condition.has_text and reads_transcript and not material.transcript:
            what = "transcript"
        elif condition.has_text and not reads_transcript and not any(texts):
            what = "goal, spans or timeline"
        else:
            return None
        name = self._recordings[recording_id].name
        return f"{name} has no {what}, which the condition “{condition.title}” needs."

    @property
    def warnings(self) -> list[str]:
        return applicable(*self._left_out, self._missing_media_warning)

    @property
    def _missing_media_warning(self) -> str | None:
        """Say how many of a benchmark's questions cannot be asked, and will count as failed."""
        affected = Counter(
            self._recordings[item.recording_id].name
            for item, _ in self.items
            if any(self.missing_material(each, item.recording_id) for each in self._conditions)
        )
        with_text = any(each.has_text for each in self._conditions.values())
        what = "a video or a transcript" if with_text else "a video"
        message = f"{counted(affected.total(), 'question')} will count as failed, for want of {what}"
        return f"{message}: {short_list(sorted(affected))}." if affected else None

    def check(self) -> None:
        """Refuse what would give a model less than its condition promises."""
        model = ModelName.parse(self.plan.model)
        self.plan.check_sees_video()
        for name, condition in self._conditions.items():
            if condition != BLIND:
                self._check_recordings(name)
        if self.task.is_published:
            list(self.requests())  # Each item checks its own prompt and video.
        sizes = (input_tokens(model, each) for each in self.requests())
        if model.builtin and any(size > BUILTIN_PROMPT_TOKENS for size in sizes):
            raise InputError(
                f"Some prompts are longer than the {BUILTIN_PROMPT_TOKENS:,} tokens that {model.id} takes. "
                "Choose a condition with less text, or another model."
            )

    def _check_recordings(self, condition_name: str) -> None:
        """A published benchmark's videos come and go, so it runs with the ones that are here."""
        reasons = (self.missing_material(condition_name, id_) for id_ in self._materials)
        missing = sorted(filter(None, reasons))
        is_own_task = self.task.item_task == CHOICE_TASK
        if missing and (is_own_task or len(missing) == len(self._materials)):
            attach = "Name the videos' folder in a terminal, with `benchside evaluate --video-dir`"
            remedy = "Add that" if is_own_task else attach
            raise InputError(f"{missing[0]} {remedy}, or evaluate blind, with no video and no text.")
        for item, revision in self.items:
            if is_own_task and item.group == STAGE1 and revision.reference is None:
                raise InputError(
                    f"{self._recordings[item.recording_id].name}, {item.key} has no times, so its clip "
                    "and the text before it are unknown. Import its item_metadata.json."
                )
