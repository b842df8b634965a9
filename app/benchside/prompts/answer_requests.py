"""Requests that ask a model to answer an item, with only what the condition allows."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from benchside.analysis.items import INTERVIEW, STAGE1
from benchside.core.times import Period
from benchside.core.wording import applicable
from benchside.formats.conditions import Condition
from benchside.prompts import sampling
from benchside.prompts.catalog import PromptSet
from benchside.prompts.context import TimedText
from benchside.prompts.request import MAX_FRAMES, Request, Video
from benchside.prompts.sampling import Focus
from benchside.prompts.template import substitute
from benchside.prompts.view import View

CONTEXT_SECONDS = 60
MOMENT_MARGIN = 15  # seconds, on each side of the moment that an interview is about


class PublishedFile(NamedTuple):
    path: Path
    duration: float


@dataclass(frozen=True)
class RecordingMaterial:
    """Everything about a recording that some condition could show."""

    duration: float | None
    intro: float = 0
    media: View | None = None
    documents: Sequence[str] = ()
    goals: Sequence[TimedText] = ()
    actions: Sequence[TimedText] = ()
    timeline: Sequence[TimedText] = ()
    transcript: Sequence[TimedText] = ()
    original: Path | None = None
    published: Mapping[str, PublishedFile] = field(default_factory=dict)  # by path in a data set's folder

    def spoken_in(self, window: Period) -> list[TimedText]:
        """The transcript lines that overlap the window. Touching its edge does not count."""
        bounds = (window.start - self._longest_line, window.end)
        first, last = (bisect_left(self.transcript, at, key=lambda line: line.period.start) for at in bounds)
        return [each for each in self.transcript[first:last] if each.period.distance(window) < 0]

    @cached_property
    def _longest_line(self) -> float:
        return max((each.period.width for each in self.transcript), default=0)


@dataclass(frozen=True)
class AskedItem:
    """The parts of an item that a model may see, which leaves out its rationale and source quote."""

    stage: str
    question: str
    choices: dict[str, str]  # by label; none for an open question
    current_point: str | None = None
    reference: Period | None = None  # its span's times, or the moment that an interview is about
    clip: Period | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)  # for a task that stores its own requests


class DeliveryOptions(BaseModel):
    """How video is sent, and what else a task lets the user choose."""

    frames: int = Field(MAX_FRAMES, ge=1, le=1000)
    max_clip_seconds: float | None = Field(None, ge=1)
    cache: bool = True
    context_seconds: float = Field(CONTEXT_SECONDS, ge=0, allow_inf_nan=False)
    force_thinking: bool = False
    # Even sampling is stored as it was before there was another, so that its stopped jobs are resumed.
    focus: Focus | None = Field(None, exclude_if=lambda focus: focus is None)


@dataclass(frozen=True)
class RequestContext:
    """Everything that goes into a request besides the item."""

    prompts: PromptSet
    condition: Condition
    delivery: DeliveryOptions
    material: RecordingMaterial
    temperature: float


def answer_request(context: RequestContext, item: AskedItem, template: str) -> Request:
    prompts, condition, material = context.prompts, context.condition, context.material
    video = None if condition.no_video else _video(context.delivery, material, item)
    moment = item.reference if item.stage == INTERVIEW and video else None
    parts = applicable(
        condition.has_text and _recording_text(prompts, condition, material, item),
        item.current_point and prompts.fill("answer_current_point.txt", current_point=item.current_point),
        moment and prompts.fill("answer_moment.txt", time=str(moment)),
        question_text(context, item, template),
    )
    text, letters = "\n\n".join(parts), "".join(item.choices)
    return Request(text, video=video, letters=letters, temperature=context.temperature)


def question_text(
    context: RequestContext, item: AskedItem, template: str, choices_block: str | None = None
) -> str:
    """Fill in the template's placeholders and change nothing else, not even empty lines."""
    return substitute(
        context.prompts.text(template),
        question=item.question,
        choices_block=choices_block or choices_text(item.choices),
        video_duration=_duration_text(context.material.duration),
    )


def choices_text(choices: Mapping[str, str]) -> str:
    return "\n".join(f"{label}) {' '.join(text.split())}" for label, text in choices.items())


def original_video(context: RequestContext) -> Video | None:
    """The whole video as it was published, unless the condition withholds it."""
    material, frames = context.material, context.delivery.frames
    if context.condition.no_video or not (material.media and material.duration):
        return None
    return Video(material.media, 0, material.duration, frames=frames, original=material.original)


def _video(delivery: DeliveryOptions, material: RecordingMaterial, item: AskedItem) -> Video:
    video = _stretch(delivery, material, item)
    if not (focus := delivery.focus):
        return video
    times = _frame_times(video, item, focus.fps)
    return replace(video, focus=focus, times=tuple(filter(video.media.shows, times)) or times[:1])


def _frame_times(video: Video, item: AskedItem, fps: float) -> tuple[float, ...]:
    """Only what the prompt states may steer the frames. A timed item's span and clip would give it away."""
    shown, options = Period(video.start, video.end), list(map(Period.parse, item.choices.values()))
    if not video.whole:
        return _clip_times(shown, video.frames, fps)
    if options and all(options):
        current_point = Period.parse(item.current_point)
        return sampling.over_options(shown, filter(None, options), current_point, video.frames, fps)
    if item.stage == INTERVIEW and item.reference:
        cue = Period(item.reference.start - MOMENT_MARGIN, item.reference.end + MOMENT_MARGIN)
    else:
        cue = Period.parse(item.current_point) or shown
    return sampling.around(shown, cue, video.frames, fps)


def _clip_times(clip: Period, frames: int, fps: float) -> tuple[float, ...]:
    """A clip is cut from its first whole second, so no still comes before that."""
    middle = Period(clip.start + clip.width / 3, clip.end - clip.width / 3)
    cut = float(math.ceil(clip.start)) if math.ceil(clip.start) < clip.end else clip.start
    return tuple(sorted({max(time, cut) for time in sampling.around(clip, middle, frames, fps)}))


def _stretch(delivery: DeliveryOptions, material: RecordingMaterial, item: AskedItem) -> Video:
    media, duration, frames = material.media, material.duration, delivery.frames
    assert media
    assert duration
    if item.stage != STAGE1 or item.clip is None:
        return Video(media, material.intro, duration, whole=True, frames=frames, cached=delivery.cache)
    start, end = max(item.clip.start, material.intro), item.clip.end
    if end <= start:  # the clip lies inside the intro, so show what comes right after the intro
        end = start + item.clip.width
    trim = max(end - start - (delivery.max_clip_seconds or math.inf), 0) / 2
    return Video(media, start + trim, min(end - trim, duration), frames=frames)


def _recording_text(
    prompts: PromptSet, condition: Condition, material: RecordingMaterial, item: AskedItem
) -> str:
    is_stage1 = item.stage == STAGE1
    until = item.reference.end if is_stage1 and item.reference else math.inf

    def as_lines(texts: Sequence[TimedText], *, with_text: bool = True) -> str:
        rows = (
            " ".join(applicable(not condition.no_timestamps and f"[{period}]", with_text and text))
            for period, text in texts
            if period.start < until
        )
        return "".join(f"\n{row}" for row in rows if row)

    with_spans = not condition.raw_transcript
    with_goal = with_spans and not condition.no_goal
    values = {
        "documents": "".join(f"\n{text}" for text in material.documents) if with_goal else "",
        "goal_spans": as_lines(material.goals) if with_goal else "",
        "action_spans": as_lines(material.actions) if with_spans and not condition.no_action else "",
        "transcript": "" if with_spans else as_lines(material.transcript),
        "timeline": "" if condition.no_ground_truth else as_lines(material.timeline, with_text=is_stage1),
    }
    return prompts.fill("answer_context.txt", **values) if any(values.values()) else ""


def _duration_text(duration: float | None) -> str:
    if not duration:
        return "an unknown time"
    return f"{_with_unit(round(duration / 60), 'minute')} ({_with_unit(round(duration), 'second')})"


def _with_unit(count: int, unit: str) -> str:
    """Thousands get no comma, since that would change the method's prompt."""
    return f"{count} {unit}{'' if count == 1 else 's'}"
