"""Trying a wording on one span or one stretch. Only the job, its requests and their replies are stored."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE, pools
from benchside.analysis.items import STAGE1, STAGES, TIMED_STAGES
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.times import parse_seconds
from benchside.core.wording import clock
from benchside.db import fetch
from benchside.db.tables import Account, Job, JobKind, Project, Recording, TrialExchange
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity, prompt_overrides
from benchside.projects import service as projects
from benchside.projects.prompt_overrides import CONTRAST
from benchside.prompts import expected_requests
from benchside.prompts.catalog import PROMPTS, Prompt, PromptSet
from benchside.prompts.context import SourceSpan, WriterContext
from benchside.prompts.contrast import contrast_request
from benchside.prompts.request import Request, Video
from benchside.prompts.screening import BlindTry, blind_request, rewrite_request
from benchside.prompts.states import state_request
from benchside.prompts.timeline import TimelineWindow, reconcile_request
from benchside.questions import excluded_items, regeneration, regrouping, screening, slots, writer_context
from benchside.questions.slots import ItemSlot, SlotStatus
from benchside.recordings import views
from benchside.timeline import scenes
from benchside.timeline.evidence import TimelineEvidence

# The steps whose prompts can be tried.
STEPS = (JobKind.SCENES, JobKind.STATES, JobKind.TIMELINE, JobKind.QUESTIONS, JobKind.SCREEN)
_WRITABLE = (SlotStatus.WRITTEN, SlotStatus.WAITING, SlotStatus.FAILED, SlotStatus.DECLINED)


class TrialOptions(ModelJobOptions):
    kind = JobKind.TRIAL

    prompt: str
    replaced: dict[str, str]
    subject: str  # a time or, for a question, `span id:stage`

    @property
    def step(self) -> str:
        return PROMPTS[self.prompt].step

    @property
    def needs_distractors(self) -> bool:
        return not self.prompt.startswith(STAGES)


def plan_trial(project: Project, prompt: Prompt, texts: Sequence[str], subject: str) -> TrialOptions:
    model = projects.model_for(project, prompt.step)
    if prompt.step not in STEPS:
        raise InputError("This prompt cannot be tried here. Replace it, and run its step on a few items.")
    refuse_if_unused(project, prompt.name)
    replaced = dict(prompt_overrides.edited(project, prompt, texts).replaced)
    return TrialOptions(model=str(model), prompt=prompt.name, replaced=replaced, subject=subject)


def refuse_if_unused(project: Project, name: str) -> None:
    if not prompt_overrides.is_used(project, PROMPTS[name]):
        model = projects.model_for(project, PROMPTS[name].step)
        raise InputError(f"{model.id} is never sent this prompt. Choose another model in Settings to try it.")


def start(db: Session, actor: Account, recording: Recording, trial: TrialOptions) -> None:
    jobs.add_for_recording(db, recording, _title(PROMPTS[trial.prompt]), trial)
    activity.log(db, actor, recording.project_id, "tried the prompt", trial.prompt)


def last(db: Session, project_id: str, prompt: Prompt) -> tuple[Job | None, Sequence[TrialExchange]]:
    query = select(Job).where(
        Job.project_id == project_id, Job.kind == JobKind.TRIAL, Job.title == _title(prompt)
    )
    job = db.exec(query.order_by(col(Job.queued_at).desc())).first()
    if job is None or job.dismissed:
        return None, []
    exchanges = select(TrialExchange).where(TrialExchange.job_id == job.id)
    return job, db.exec(exchanges.order_by(col(TrialExchange.position))).all()


def eligible_slots(db: Session, recording: Recording, prompt: Prompt, model: ModelName) -> list[ItemSlot]:
    """List the slots that this prompt would be used on. Screening and grouping need written items."""
    every = [slot for slot in slots.of_recording(db, recording) if not slot.excluded]
    excluded = excluded_items.reasons(db, [recording.id])
    shareable = [slot for slot in every if slot.written and slot.written.revision.id not in excluded]
    if prompt.step == JobKind.SCREEN:
        return [slot for slot in shareable if slot.written and not slot.written.revision.contrast_set]
    if prompt.name == CONTRAST:
        stage1 = (slot for slot in shareable if slot.stage == STAGE1)
        with_clips = [slot for slot in stage1 if slot.written and slot.written.revision.window]
        return with_clips if len(with_clips) >= SET_SIZE else []
    stages = prompt_overrides.stages_using(
        prompt, model, video=model.sees_video and scenes.has_ready_video(recording)
    )
    return [slot for slot in every if slot.stage in stages and slot.status in _WRITABLE and slot.span.quote]


def requests(db: Session, recording: Recording, trial: TrialOptions) -> list[Request]:
    """List what the trial will send, or raise an error that says why there is nothing to send."""
    if trial.step == JobKind.SCREEN:
        blind, rewrite = screening_requests(db, recording, trial)
        return [blind, rewrite("")] if rewrite else [blind]
    if trial.prompt == CONTRAST:
        return [_contrast_request(db, recording, trial)]
    if trial.step == JobKind.QUESTIONS:
        expected = expected_requests.item_requests(*writer_input(db, recording, trial))
        return expected if trial.needs_distractors else expected[:1]
    if trial.step == JobKind.TIMELINE:
        return [reconcile_request(window(db, recording, trial))] * 2
    seconds, wording = _chosen_time(recording, trial), PromptSet(trial.replaced)
    if not scenes.has_ready_video(recording):
        raise InputError(f"{recording.name} has no picture to show. Choose another recording.")
    if trial.step == JobKind.SCENES:
        # Each chunk's request to split is followed by the request to merge it with the next.
        expected = scenes.planned_requests(db, recording, wording)
        first = min(2 * int(seconds // scenes.CHUNK_FRAMES), len(expected) - 1)
        return expected[first : first + 2]
    stored = scenes.of_recording(db, recording.id)
    scene = next((each for each in stored if each.start <= seconds < each.end), None)
    if scene is None:
        raise InputError(f"{recording.name} has no scene at {clock(seconds)}. Find its scenes first.")
    clip = Video(views.of(db, recording), scene.start, scene.end)
    return [state_request(wording, clip, fetch(db, Project, recording.project_id).field)]


def writer_input(db: Session, recording: Recording, trial: TrialOptions) -> tuple[WriterContext, SourceSpan]:
    eligible, index = _chosen_slot(db, recording, trial)
    context, slot = _context(db, recording, trial), eligible[index]
    context.protocol.video_only_run |= trial.prompt == "fooling"
    return context, writer_context.source_of(db, recording, slot.span, slot.stage)


def screening_requests(
    db: Session, recording: Recording, trial: TrialOptions
) -> tuple[Request, Callable[[str], Request] | None]:
    """Return the request to guess and, if this item could be rewritten, one to make from the guess."""
    eligible, index = _chosen_slot(db, recording, trial)
    context = screening.rewriting_context(db, recording, trial.model_name)
    context, written = replace(context, prompts=PromptSet(trial.replaced)), eligible[index].written
    assert written
    item, revision = written
    asked = screening.asked_item(item, revision)
    blind = blind_request(context.prompts, asked.question, asked.choices, asked.current_point)
    source, draft = regeneration.stored_draft(item, revision, "")

    def rewrite(reasoning: str) -> Request:
        guess = BlindTry(revision.question, revision.distractors, len(asked.choices), reasoning)
        return rewrite_request(context, source, draft, [guess])

    return blind, None if context.small or item.group in TIMED_STAGES else rewrite


def _contrast_request(db: Session, recording: Recording, trial: TrialOptions) -> Request:
    """Group the chosen item with those around it."""
    eligible, index = _chosen_slot(db, recording, trial)
    pool = next(eligible[each.start : each.stop] for each in pools(len(eligible)) if index in each)
    clips = [regrouping.clip_answer(slot.written.revision) for slot in pool if slot.written]
    return contrast_request(_context(db, recording, trial), clips)


def _chosen_slot(db: Session, recording: Recording, trial: TrialOptions) -> tuple[list[ItemSlot], int]:
    """Return the eligible slots, and the index of the trial's among them."""
    eligible = eligible_slots(db, recording, PROMPTS[trial.prompt], trial.model_name)
    subjects = [f"{slot.span.id}:{slot.stage}" for slot in eligible]
    if trial.subject not in subjects:
        raise InputError(f"Choose a span of {recording.name} that this prompt is used on.")
    return eligible, subjects.index(trial.subject)


def _context(db: Session, recording: Recording, trial: TrialOptions) -> WriterContext:
    context = writer_context.of_recording(db, recording, trial.model_name)
    return replace(context, prompts=PromptSet(trial.replaced))


def window(db: Session, recording: Recording, trial: TrialOptions) -> TimelineWindow:
    seconds = _chosen_time(recording, trial)
    for each in TimelineEvidence.of(db, recording).windows():
        if each.clips and each.start <= seconds < each.end:
            return replace(each, prompts=PromptSet(trial.replaced))
    raise InputError(
        f"{recording.name} has no clip states around {clock(seconds)}. Describe its scenes first."
    )


def _chosen_time(recording: Recording, trial: TrialOptions) -> float:
    seconds = parse_seconds(trial.subject)
    if seconds is None:
        raise InputError(
            f"“{trial.subject[:40]}” is not a time. Write seconds, as in 98, or a time, as in 1:38."
        )
    if recording.duration and seconds >= recording.duration:
        raise InputError(f"{recording.name} ends at {clock(recording.duration)}. Give an earlier time.")
    return seconds


def _title(prompt: Prompt) -> str:
    return f"Try the prompt “{prompt.title}”"
