"""Requests of the usual size, for estimating a step whose inputs an earlier step has still to make."""

from math import ceil

from sqlmodel import Session

from benchside.analysis.items import STAGE1
from benchside.annotation.suggestions import step as suggesting
from benchside.core.model_names import ModelName
from benchside.core.times import Period
from benchside.db import fetch
from benchside.db.tables import JobKind, Project, Recording
from benchside.formats.lines import TranscriptLine
from benchside.prompts import expected_requests, screening
from benchside.prompts.catalog import PromptSet
from benchside.prompts.context import SourceSpan
from benchside.prompts.request import Request, Video
from benchside.prompts.scenes import merge_request, split_request
from benchside.prompts.states import state_request
from benchside.prompts.timeline import Observation, TimelineWindow, reconcile_request
from benchside.questions import writer_context
from benchside.recordings import views
from benchside.timeline.evidence import WINDOW_SECONDS
from benchside.timeline.scenes import CHUNK_FRAMES

SCENE_SECONDS = 30
WORDS_A_SECOND = 2
REMARK_SECONDS = 8
OPTIONS = "ABCDE"


def of_step(db: Session, recording: Recording, step: str, model: ModelName, size: float) -> list[Request]:
    """`size` is in seconds of recording or, for questions and screening, in items."""
    project, view = fetch(db, Project, recording.project_id), views.of(db, recording)
    prompts, field, remark = PromptSet(project.prompts), project.field, _speech(REMARK_SECONDS)
    clip = Video(view, 0, min(recording.duration or SCENE_SECONDS, SCENE_SECONDS))
    match step:
        case JobKind.SUGGEST:
            lines = [TranscriptLine(0, REMARK_SECONDS, remark)] * ceil(size / REMARK_SECONDS)
            return [batch.request for batch in suggesting.batches(db, recording, lines)]
        case JobKind.SCENES:
            chunks, speech = ceil(size / CHUNK_FRAMES), _speech(CHUNK_FRAMES)
            split = split_request(prompts, Video(view, 0, CHUNK_FRAMES, as_frames=True), field, speech)
            merge = merge_request(prompts, Video(view, 0, 2, as_frames=True), field, speech)
            return [split] * chunks + [merge] * (chunks - 1)
        case JobKind.STATES:
            return [state_request(prompts, clip, field)] * ceil(size / SCENE_SECONDS)
        case JobKind.TIMELINE:
            length = min(size, WINDOW_SECONDS)
            text = [Observation(0, length, _speech(length))]
            window = TimelineWindow(0, length, field, "", text, text, prompts)
            return [reconcile_request(window)] * 2 * ceil(size / WINDOW_SECONDS)
        case JobKind.QUESTIONS:
            shown = Period(clip.start, clip.end)
            context = writer_context.of_recording(db, recording, model)
            return expected_requests.item_requests(context, SourceSpan(STAGE1, remark, shown, shown)) * ceil(
                size
            )
    blind = screening.blind_request(prompts, remark, dict.fromkeys(OPTIONS, remark), None)
    watched = [Request(blind.text, video=clip)] if model.sees_video and recording.has_video else []
    return ([blind] * (2 * len(OPTIONS) + 1) + watched) * ceil(size)


def _speech(seconds: float) -> str:
    return "word " * round(seconds * WORDS_A_SECOND)
