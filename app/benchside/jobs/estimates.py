"""What a job will ask of a model, worked out before it starts."""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session, func, select

from benchside.core import gemini_models
from benchside.core.model_names import ModelName
from benchside.core.wording import applicable, counted
from benchside.db.tables import Job, JobKind, ModelCall
from benchside.jobs import spending
from benchside.projects.hosting import refuse_if_forbidden
from benchside.prompts.request import WHOLE_FPS, Request, Video

BYTES_PER_TOKEN = 4
REPLY_TOKENS = 300
# Thinking is billed as output. These are guesses, which a model's own replies replace.
THINKING_TOKENS = {"none": 0, "minimal": 200, "low": 800, "medium": 2000, "high": 4000}
MAX_VIDEO_FRAMES = 10_500  # Gemini is reported to refuse 10,800
VIDEO_FRAME_TOKENS = 75  # at low resolution, including the frame's timestamp
SHARP_VIDEO_FRAME_TOKENS = 290
STILL_TOKENS = {"gemini": 285, "openai": 90}
SHARP_GEMINI_STILL_TOKENS = 1125
TILE_TOKENS, TILE_SIDE, MAX_TILED_SIDE = 170, 512, 1366  # how OpenAI counts a sharp still
ORIGINAL_FRAME_TOKENS = {"gemini": 300, "openai": 1100}  # at 720 lines; Gemini takes a frame a second

_REASONING_MODEL = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9]|gpt-oss)|thinking|reason|deepseek-r1|qwq", re.I)


@dataclass(frozen=True)
class CostEstimate:
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None = None  # in dollars, where the model has prices
    budget_left: float | None = None
    notes: tuple[str, ...] = ()  # how the calls will differ from what was asked for

    @property
    def over_budget(self) -> bool:
        return self.cost is not None and self.budget_left is not None and self.cost > self.budget_left

    def times(self, scale: float) -> "CostEstimate":
        return replace(
            self,
            calls=round(self.calls * scale),
            input_tokens=round(self.input_tokens * scale),
            output_tokens=round(self.output_tokens * scale),
            cost=None if self.cost is None else self.cost * scale,
        )

    def __str__(self) -> str:
        return " ".join([self._size_and_cost(), *self.notes])

    def _size_and_cost(self) -> str:
        tokens = _format_tokens(self.input_tokens + self.output_tokens)
        size = f"About {counted(self.calls, 'call')} and {tokens}"
        if self.cost is None:
            return f"{size}."
        priced = f"{size}, {spending.format_dollars(self.cost)}."
        if self.over_budget:
            return f"{priced} The budget has only {spending.format_dollars(self.budget_left or 0)} left."
        return priced


def estimate(db: Session, project_id: str, model: ModelName, requests: Iterable[Request]) -> CostEstimate:
    """Replies are taken to be as long as this model's have been in the project so far."""
    refuse_if_forbidden(db, project_id, model)
    calls = sent = received = 0
    notes: set[str] = set()
    for request in requests:
        calls += 1
        sent += input_tokens(model, request)
        received += output_tokens(model, request)
        notes.update(_notes(model, request))
    if reply_tokens := _mean_reply_tokens(db, project_id, model):
        received = round(reply_tokens * calls)
    elif received > calls * REPLY_TOKENS:
        notes.add("Its thinking is a guess until it has replied once, and may cost several times as much.")
    limits, budget = spending.limits_of(db, model.limits_name), spending.budget_of(db, project_id)
    cost = limits.cost(sent, received) if limits.priced else None
    if model.hosted and budget is not None and cost is None:
        notes.add("It has no prices in Settings, so the budget does not limit it.")
    budget_left = None if budget is None else max(budget - spending.spent(db, project_id), 0)
    return CostEstimate(calls, sent, received, cost, budget_left, tuple(sorted(notes)))


def total(parts: Sequence[CostEstimate]) -> CostEstimate:
    """Add up estimates of one project, which may be for several models."""
    costs = [part.cost for part in parts if part.cost is not None]
    notes = {note for part in parts for note in part.notes}
    if costs and len(costs) < len(parts):
        notes.add("The cost leaves out models that have no prices in Settings.")
    return CostEstimate(
        calls=sum(part.calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost=sum(costs) if costs else None,
        budget_left=parts[0].budget_left,
        notes=tuple(sorted(notes)),
    )


def _mean_reply_tokens(db: Session, project_id: str, model: ModelName) -> float:
    """Each profile has its own mean, since it may think more or less. A test's replies are a word long."""
    query = (
        select(func.avg(ModelCall.output_tokens))
        .join(Job)
        .where(Job.project_id == project_id, Job.kind != JobKind.PROFILE_TEST)
        .where(ModelCall.model == str(model), ModelCall.output_tokens > 0)
    )
    return float(db.exec(query).one() or 0)


def _notes(model: ModelName, request: Request) -> list[str]:
    is_slowed = model.provider == "gemini" and request.video and lowered_fps(request.video)
    return applicable(
        request.temperature
        and gemini_models.ignores_temperature(model.id)
        and "This model ignores the temperature.",
        is_slowed and f"Video of over {MAX_VIDEO_FRAMES:,} frames will be shown at a lower frame rate.",
        server_picks_frames(model, request)
        and "This counts every frame of the video, though the server may read fewer.",
    )


def output_tokens(model: ModelName, request: Request) -> int:
    profile = model.profile
    level = request.thinking or (profile and profile.thinking) or _default_thinking(model)
    tokens = REPLY_TOKENS + THINKING_TOKENS.get(level, max(THINKING_TOKENS.values()))
    return min(tokens, request.max_output_tokens or (profile and profile.max_output_tokens) or tokens)


def _default_thinking(model: ModelName) -> str:
    if "gemini-" in model.id:
        return gemini_models.default_thinking(model.id)
    return "medium" if _REASONING_MODEL.search(model.id) else "none"


def input_tokens(model: ModelName, request: Request) -> int:
    if not (request.video and model.sees_video):
        return text_tokens(request)
    count = _native_video_tokens if server_picks_frames(model, request) else video_tokens
    return text_tokens(request) + count(model, request.video)


def text_tokens(request: Request) -> int:
    texts = [request.system, request.text, *(each.text + each.reply for each in request.examples)]
    return math.ceil(sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN)


def server_picks_frames(model: ModelName, request: Request) -> bool:
    """Whether an OpenAI-compatible server is sent video in place of stills."""
    return bool(model.profile and model.profile.video and request.video and not request.video.as_frames)


def _native_video_tokens(model: ModelName, video: Video) -> int:
    if video.original:
        return _seconds_shown(video) * ORIGINAL_FRAME_TOKENS[model.provider]
    if video.whole:
        return math.ceil(video.end * WHOLE_FPS) * STILL_TOKENS[model.provider]
    return math.ceil(_seconds_shown(video) * (video.fps or 1)) * _still_tokens(model, video)


def video_tokens(model: ModelName, video: Video) -> int:
    seconds = _seconds_shown(video)
    max_images = (model.profile and model.profile.max_images) or sys.maxsize
    if video.original:
        frames = (
            min(seconds, MAX_VIDEO_FRAMES) if model.provider == "gemini" else min(video.frames, max_images)
        )
        return frames * ORIGINAL_FRAME_TOKENS[model.provider]
    stills = min(len(video.times) or min(seconds, video.frames), max_images) * _still_tokens(model, video)
    if video.as_frames or model.provider != "gemini":
        return stills
    if video.whole:
        return whole_video_tokens(video) + (stills if video.focus else 0)
    frames = math.ceil(seconds * video.focus.fps) if video.focus else seconds
    return min(frames, MAX_VIDEO_FRAMES) * (
        SHARP_VIDEO_FRAME_TOKENS if video.is_sharp else VIDEO_FRAME_TOKENS
    )


def whole_video_tokens(video: Video) -> int:
    return min(math.ceil(video.end * WHOLE_FPS), MAX_VIDEO_FRAMES) * VIDEO_FRAME_TOKENS


def lowered_fps(video: Video) -> float | None:
    """The rate at which a video fits Gemini's limit on frames, unless it fits at its own."""
    seconds = video.end if video.whole else _seconds_shown(video)
    if video.as_frames or seconds * (video.fps or 1) <= MAX_VIDEO_FRAMES:
        return None
    return math.floor(MAX_VIDEO_FRAMES / seconds * 1000) / 1000


def _seconds_shown(video: Video) -> int:
    skipped = round(sum(skip.width for skip in video.skips))
    return max(math.ceil(video.end) - math.ceil(video.start) - skipped, 1)


def _still_tokens(model: ModelName, video: Video) -> int:
    """A sharp picture is taken to be 16 by 9."""
    if not (video.focus and video.is_sharp):
        return STILL_TOKENS[model.provider]
    if model.provider == "gemini":
        return SHARP_GEMINI_STILL_TOKENS
    tiles = min(video.focus.resolution, MAX_TILED_SIDE) / TILE_SIDE
    return STILL_TOKENS[model.provider] + TILE_TOKENS * math.ceil(tiles) * math.ceil(tiles * 9 / 16)


def _format_tokens(tokens: int) -> str:
    rounded = int(float(f"{tokens:.2g}"))
    return f"{rounded / 1e6:g} million tokens" if rounded >= 1e6 else counted(rounded, "token")
