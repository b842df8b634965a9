"""Asking a model to answer an item, with just what its setting allows."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field

from benchside.analysis.items import INTERVIEW, STAGE1
from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.core.wording import applicable
from benchside.formats.conditions import Condition
from benchside.prompts.catalog import PromptSet
from benchside.prompts.context import TimedText
from benchside.prompts.request import MAX_FRAMES, Request, Video
from benchside.prompts.template import substitute

CONTEXT_SECONDS = 60


@dataclass(frozen=True)
class RecordingMaterial:
    """All that a setting could show of a recording."""

    duration: float | None
    intro: float = 0
    media: MediaFolder | None = None
    documents: Sequence[str] = ()
    goals: Sequence[TimedText] = ()
    actions: Sequence[TimedText] = ()
    timeline: Sequence[TimedText] = ()
    transcript: Sequence[TimedText] = ()
    original: Path | None = None

    def spoken_in(self, window: Period) -> list[TimedText]:
        """The lines that overlap it by more than a point."""
        reach = (window.start - self._longest_line, window.end)
        first, last = (
            bisect_left(self.transcript, each, key=lambda line: line.period.start) for each in reach
        )
        return [each for each in self.transcript[first:last] if each.period.distance(window) < 0]

    @cached_property
    def _longest_line(self) -> float:
        return max((each.period.width for each in self.transcript), default=0)


@dataclass(frozen=True)
class AskedItem:
    """All that a model may learn of an item. Its rationale and source quote are not here."""

    stage: str
    question: str
    choices: dict[str, str]  # by label; none for an open question
    current_point: str | None = None
    reference: Period | None = None  # its span's times, or the moment that an interview is about
    clip: Period | None = None


class DeliveryOptions(BaseModel):
    """How video is sent, and what else a task lets the user choose."""

    frames: int = Field(MAX_FRAMES, ge=1, le=1000)
    max_clip_seconds: float | None = Field(None, ge=1)
    cache: bool = True
    context_seconds: float = Field(CONTEXT_SECONDS, ge=0, allow_inf_nan=False)
    force_thinking: bool = False


@dataclass(frozen=True)
class RequestContext:
    """All that goes into a request besides the item."""

    wording: PromptSet
    setting: Condition
    delivery: DeliveryOptions
    material: RecordingMaterial
    temperature: float


def answer_request(occasion: RequestContext, asked: AskedItem, template: str) -> Request:
    wording, setting, material = occasion.wording, occasion.setting, occasion.material
    video = None if setting.no_video else _video(occasion.delivery, material, asked)
    about = asked.reference if asked.stage == INTERVIEW and video else None
    parts = applicable(
        setting.has_text and _context(wording, setting, material, asked),
        asked.current_point and wording.fill("answer_current_point.txt", current_point=asked.current_point),
        about and wording.fill("answer_moment.txt", time=str(about)),
        question_text(occasion, asked, template),
    )
    text, letters = "\n\n".join(parts), "".join(asked.choices)
    return Request(text, video=video, letters=letters, temperature=occasion.temperature)


def question_text(
    occasion: RequestContext, asked: AskedItem, template: str, choices_block: str | None = None
) -> str:
    """The template, with nothing changed but its placeholders."""
    lines = (f"{label}) {' '.join(text.split())}" for label, text in asked.choices.items())
    return substitute(
        occasion.wording.text(template),
        question=asked.question,
        choices_block=choices_block or "\n".join(lines),
        video_duration=_in_words(occasion.material.duration),
    )


def original_video(occasion: RequestContext) -> Video | None:
    """The whole video as it was published, unless the setting withholds it."""
    material = occasion.material
    if occasion.setting.no_video or not (material.media and material.duration):
        return None
    return Video(
        material.media, 0, material.duration, frames=occasion.delivery.frames, original=material.original
    )


def _video(delivery: DeliveryOptions, material: RecordingMaterial, asked: AskedItem) -> Video:
    assert material.media
    assert material.duration
    if asked.stage != STAGE1 or asked.clip is None:
        return Video(
            material.media,
            material.intro,
            material.duration,
            whole=True,
            frames=delivery.frames,
            cached=delivery.cache,
        )
    start, end = max(asked.clip.start, material.intro), asked.clip.end
    if end <= start:  # it is wholly in the intro, so the nearest stretch that may be seen stands in
        end = start + asked.clip.width
    spare = max(end - start - (delivery.max_clip_seconds or math.inf), 0) / 2
    return Video(material.media, start + spare, min(end - spare, material.duration), frames=delivery.frames)


def _context(wording: PromptSet, setting: Condition, material: RecordingMaterial, asked: AskedItem) -> str:
    is_stage1 = asked.stage == STAGE1
    until = asked.reference.end if is_stage1 and asked.reference else math.inf

    def listed(moments: Sequence[TimedText], *, worded: bool = True) -> str:
        rows = (
            " ".join(applicable(not setting.no_timestamps and f"[{period}]", worded and text))
            for period, text in moments
            if period.start < until
        )
        return "".join(f"\n{row}" for row in rows if row)

    spans = not setting.raw_transcript
    with_goal = spans and not setting.no_goal
    values = {
        "documents": "".join(f"\n{text}" for text in material.documents) if with_goal else "",
        "goal_spans": listed(material.goals) if with_goal else "",
        "action_spans": listed(material.actions) if spans and not setting.no_action else "",
        "transcript": "" if spans else listed(material.transcript),
        "timeline": "" if setting.no_ground_truth else listed(material.timeline, worded=is_stage1),
    }
    return wording.fill("answer_context.txt", **values) if any(values.values()) else ""


def _in_words(duration: float | None) -> str:
    if not duration:
        return "an unknown time"
    return f"{_counted(round(duration / 60), 'minute')} ({_counted(round(duration), 'second')})"


def _counted(count: int, unit: str) -> str:
    """With no comma between thousands, which would change the method's prompt."""
    return f"{count} {unit}{'' if count == 1 else 's'}"
