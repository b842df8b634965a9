"""Trying a wording on one span or one stretch. Only the job, its requests and their replies are stored."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from benchside.analysis.items import STAGES
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.paths import MediaFolder
from benchside.core.times import parse_seconds
from benchside.core.wording import clock
from benchside.db import fetch
from benchside.db.tables import Account, Job, JobKind, Project, Recording, TrialExchange
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity, prompt_overrides
from benchside.projects import service as projects
from benchside.prompts import expected_requests
from benchside.prompts.catalog import PROMPTS, Prompt, PromptSet
from benchside.prompts.context import SourceSpan, WriterContext
from benchside.prompts.request import Request, Video
from benchside.prompts.states import state_request
from benchside.prompts.timeline import TimelineWindow, reconcile_request
from benchside.questions import slots, writer_context
from benchside.questions.slots import ItemSlot, SlotStatus
from benchside.timeline import scenes
from benchside.timeline.evidence import TimelineEvidence

STEPS = (JobKind.SCENES, JobKind.STATES, JobKind.TIMELINE, JobKind.QUESTIONS)  # whose prompts can be tried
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
    if not prompt_overrides.is_used(project, prompt):
        raise InputError(f"{model.id} is never sent this prompt. Choose another model in Settings to try it.")
    replaced = dict(prompt_overrides.edited(project, prompt, texts).replaced)
    return TrialOptions(model=str(model), prompt=prompt.name, replaced=replaced, subject=subject)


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
    """List the slots that this prompt would be used on."""
    stages = prompt_overrides.stages_using(
        prompt, model, video=model.sees_video and scenes.has_ready_video(recording)
    )
    return [
        slot
        for slot in slots.of_recording(db, recording)
        if slot.stage in stages and slot.status in _WRITABLE and slot.span.quote
    ]


def requests(db: Session, recording: Recording, trial: TrialOptions) -> list[Request]:
    """List what the trial will send, or raise an error that says why there is nothing to send."""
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
    clip = Video(MediaFolder.of(recording.id), scene.start, scene.end)
    return [state_request(wording, clip, fetch(db, Project, recording.project_id).field)]


def writer_input(db: Session, recording: Recording, trial: TrialOptions) -> tuple[WriterContext, SourceSpan]:
    model = trial.model_name
    for slot in eligible_slots(db, recording, PROMPTS[trial.prompt], model):
        if f"{slot.span.id}:{slot.stage}" == trial.subject:
            context = writer_context.of_recording(db, recording, model)
            context = replace(context, prompts=PromptSet(trial.replaced))
            context.protocol.video_only_run |= trial.prompt == "fooling"
            return context, writer_context.source_of(db, recording, slot.span, slot.stage)
    raise InputError(f"Choose a span of {recording.name} that this prompt is used on.")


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
