"""Which questions are still to be written, and starting the job that writes them."""

from collections.abc import Collection

from pydantic import Field
from sqlmodel import Session

from benchside.analysis.items import STAGE1, STAGES, plain_title
from benchside.core.errors import InputError
from benchside.core.wording import clock
from benchside.db import fetch
from benchside.db.tables import Account, DistractorMode, Job, JobKind, Project, Recording, Span
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity
from benchside.prompts import expected_requests
from benchside.prompts.request import Request
from benchside.questions import slots, writer_context
from benchside.questions.slots import ItemSlot, SlotStatus

DATA_SENT = (
    "each span with the lines and remarks near it, the goal, the timeline and, "
    "if it sees video, silent clips and the whole silent video"
)


class GenerateOptions(ModelJobOptions):
    kind = JobKind.QUESTIONS

    limit: int | None = None
    stage: str | None = None
    span_id: str | None = None  # a person has asked for this one, so an earlier decline does not count
    # `start` fills in the project's setting. Written ones go unsaid, as in jobs from before the choice.
    distractors: DistractorMode | None = Field(None, exclude_if=lambda mode: mode != DistractorMode.CONTRAST)

    def forms_sets(self, stage: str) -> bool:
        return stage == STAGE1 and self.distractors == DistractorMode.CONTRAST

    def wants(self, slot: ItemSlot) -> bool:
        asked_again = slot.span.id == self.span_id and slot.status == SlotStatus.DECLINED
        return self.stage in (None, slot.stage) and (slot.due or asked_again)


def stage_named(name: str) -> str:
    stage = name.strip().lower()
    stage = stage if stage in STAGES else f"stage{stage}"
    if stage not in STAGES:
        raise InputError(f"“{name}” is not a stage. Choose from {', '.join(STAGES)}.")
    return stage


def spans_in_intro(db: Session, recording: Recording) -> list[Span]:
    """These spans get no question, since answering models are not shown the intro that they lie in."""
    hidden = (slot.span for slot in slots.of_recording(db, recording) if slot.status == SlotStatus.IN_INTRO)
    return list({span.id: span for span in hidden}.values())


def wanted_slots(db: Session, recording: Recording, options: GenerateOptions) -> list[ItemSlot]:
    return list(filter(options.wants, slots.of_recording(db, recording, options.span_id)))[: options.limit]


def obstacle(db: Session, recording: Recording, options: GenerateOptions) -> str | None:
    found = slots.of_recording(db, recording, options.span_id)
    if any(map(options.wants, found)):
        return None
    statuses = [slot.status for slot in found if options.stage in (None, slot.stage)]
    return why_none(recording, options.stage, statuses)


def why_none(recording: Recording, stage: str | None, statuses: Collection[SlotStatus]) -> str:
    if recording.interview_of_id:
        return "An interview's questions belong to its experiment, and are written with that recording's."
    if not statuses and not stage:
        return "No span calls for a question yet. Label what the speaker plans, judges or explains."
    kind = f"“{plain_title(stage)}” question" if stage else "question"
    hint = " A “Prepared when” question needs a timeline." if SlotStatus.NO_TIMELINE in statuses else ""
    return f"No span is waiting for its {kind}.{hint}"


def start(db: Session, recording: Recording, options: GenerateOptions, *, private: bool = False) -> Job:
    if reason := obstacle(db, recording, options):
        raise InputError(reason)
    return queue(db, recording, options, private=private)


def queue(db: Session, recording: Recording, options: GenerateOptions, *, private: bool = False) -> Job:
    """For a caller that knows already that a span is waiting."""
    title = f"Write questions for {recording.name}"
    if span := db.get(Span, options.span_id) if options.span_id else None:
        stage = plain_title(options.stage or "")
        title = f"Write the “{stage}” question at {clock(span.start)} of {recording.name}"
    return jobs.add_for_recording(db, recording, title, _resolved(db, recording, options), private=private)


def start_for(db: Session, actor: Account, recording: Recording, options: GenerateOptions) -> None:
    start(db, recording, options)
    activity.log_on_recording(db, actor, recording, "had questions written")


def planned_requests(db: Session, recording: Recording, options: GenerateOptions) -> list[Request]:
    """List what the job would send if the writer declined nothing."""
    context = writer_context.of_recording(db, recording, options.model_name)
    options, requests, for_sets = _resolved(db, recording, options), [], []
    for slot in wanted_slots(db, recording, options):
        source = writer_context.source_of(db, recording, slot.span, slot.stage)
        if options.forms_sets(slot.stage):
            for_sets.append(source)
        else:
            requests += expected_requests.item_requests(context, source)
    return requests + expected_requests.contrast_requests(context, for_sets)


def _resolved(db: Session, recording: Recording, options: GenerateOptions) -> GenerateOptions:
    mode = options.distractors or DistractorMode(fetch(db, Project, recording.project_id).distractors)
    return options.model_copy(update={"distractors": mode})
