"""The steps that use a language or vision model, in one shape for pages and commands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from sqlmodel import Session

from benchside.annotation.suggestions import step as suggesting
from benchside.core.errors import NotFoundError
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import Job, JobKind, Project, Recording
from benchside.projects import service as projects
from benchside.prompts.request import Request
from benchside.questions import generation, screening, slots
from benchside.timeline import clip_states, entries, scenes
from benchside.timeline.replacement import IMPORTED


class StepStarter(Protocol):
    def __call__(self, db: Session, recording: Recording, model: ModelName, /, *, private: bool) -> Job: ...


@dataclass(frozen=True)
class Step:
    kind: JobKind
    sends: str  # what a hosted model is given
    is_done: Callable[[Session, Recording], bool]
    obstacle: Callable[[Session, Recording, ModelName], str | None]
    requests: Callable[[Session, Recording, ModelName], list[Request]]
    start: StepStarter
    optional: bool = False  # a command runs it only when asked to, and may then find nothing to do


def _scenes_obstacle(db: Session, recording: Recording, _model: ModelName) -> str | None:
    if IMPORTED in scenes.makers(db, recording.id):
        return "Imported scenes are never replaced."
    can_see_or_hear = recording.media_ready if recording.has_video else recording.transcript_version
    return None if can_see_or_hear else "Scenes need a video or a transcript."


def _scenes_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    return scenes.planned_requests(db, recording) if model.sees_video else []


def _states_done(db: Session, recording: Recording) -> bool:
    return clip_states.exist(db, recording.id) and not clip_states.undescribed(db, recording)


def _states_obstacle(db: Session, recording: Recording, model: ModelName) -> str | None:
    if not scenes.has_ready_video(recording):
        return "Clip states need video."
    if not model.sees_video:
        return "Clip states need a model that sees video. Choose one in Settings."
    return None if clip_states.undescribed(db, recording) else "No scene is waiting for a clip state."


def _timeline_obstacle(db: Session, recording: Recording, _model: ModelName) -> str | None:
    if entries.is_imported(db, recording.id):
        return "An imported timeline is never rewritten."
    has_scenes = scenes.makers(db, recording.id) or clip_states.exist(db, recording.id)
    return None if has_scenes else "A timeline needs scenes."


def _all_slots(model: ModelName) -> generation.GenerateOptions:
    return generation.GenerateOptions(model=str(model))


def _start_questions(db: Session, recording: Recording, model: ModelName, *, private: bool) -> Job:
    return generation.start(db, recording, _all_slots(model), private=private)


def _screening_done(db: Session, recording: Recording) -> bool:
    model = projects.model_for(fetch(db, Project, recording.project_id), JobKind.SCREEN)
    return not screening.pending(db, recording, model)


_IN_ORDER = (
    Step(
        JobKind.SUGGEST,
        suggesting.DATA_SENT,
        is_done=suggesting.is_done,
        obstacle=lambda db, recording, _model: suggesting.obstacle(db, recording),
        requests=suggesting.planned_requests,
        start=suggesting.start,
        optional=True,
    ),
    Step(
        JobKind.SCENES,
        "one frame of every second, with the words spoken there",
        is_done=lambda db, recording: bool(scenes.makers(db, recording.id)),
        obstacle=_scenes_obstacle,
        requests=_scenes_requests,
        start=scenes.start,
    ),
    Step(
        JobKind.STATES,
        "a silent clip of each scene",
        is_done=_states_done,
        obstacle=_states_obstacle,
        requests=lambda db, recording, _model: clip_states.planned_requests(db, recording),
        start=clip_states.start,
    ),
    Step(
        JobKind.TIMELINE,
        "the clip states, the transcript and the goal",
        is_done=entries.is_current,
        obstacle=_timeline_obstacle,
        requests=entries.planned_requests,
        start=entries.start,
    ),
    Step(
        JobKind.QUESTIONS,
        generation.DATA_SENT,
        is_done=lambda db, recording: not slots.count_due(db, recording),
        obstacle=lambda db, recording, model: generation.obstacle(db, recording, _all_slots(model)),
        requests=lambda db, recording, model: generation.planned_requests(db, recording, _all_slots(model)),
        start=_start_questions,
    ),
    Step(
        JobKind.SCREEN,
        screening.DATA_SENT,
        is_done=_screening_done,
        obstacle=screening.obstacle,
        requests=screening.planned_requests,
        start=screening.start,
        optional=True,
    ),
)
STEPS = {str(step.kind): step for step in _IN_ORDER}
TITLES: dict[str, str] = {
    JobKind.TRANSCRIBE: "Transcript",
    JobKind.SUGGEST: "Suggestions",
    JobKind.SCENES: "Scenes",
    JobKind.STATES: "Clip states",
    JobKind.TIMELINE: "Timeline",
    JobKind.QUESTIONS: "Questions",
    JobKind.SCREEN: "Screening",
}


def step_named(name: str) -> Step:
    if name not in STEPS:
        raise NotFoundError("There is no such step.")
    return STEPS[name]
