"""Asking a model to answer an item, with just what its setting allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from benchside.analysis.items import INTERVIEW, STAGE1, Period
from benchside.analysis.settings import Setting
from benchside.prompts.catalog import Wording
from benchside.prompts.context import Moment
from benchside.prompts.request import MOST_FRAMES, Request, Video
from benchside.prompts.template import substitute
from benchside.recordings.storage import MediaFolder

TEMPLATE = "answer.txt"


@dataclass(frozen=True)
class Material:
    """All that a setting could show of a recording."""

    duration: float | None
    intro: float = 0
    media: MediaFolder | None = None
    documents: Sequence[str] = ()
    goals: Sequence[Moment] = ()
    actions: Sequence[Moment] = ()
    timeline: Sequence[Moment] = ()
    transcript: Sequence[Moment] = ()


@dataclass(frozen=True)
class Asked:
    """All that a model may learn of an item. Its rationale and source quote are not here."""

    stage: str
    question: str
    choices: dict[str, str]  # by letter
    current_point: str | None = None
    reference: Period | None = None  # its span's times, or the moment that an interview is about
    clip: Period | None = None


class Delivery(BaseModel):
    """How video is sent."""

    frames: int = Field(MOST_FRAMES, ge=1, le=1000)
    max_clip_seconds: float | None = Field(None, ge=1)
    cache: bool = True


def request(
    wording: Wording,
    setting: Setting,
    delivery: Delivery,
    material: Material,
    asked: Asked,
    temperature: float,
) -> Request:
    video = None if setting.no_video else _video(delivery, material, asked)
    about = asked.reference if asked.stage == INTERVIEW and video else None
    parts = [
        _context(wording, setting, material, asked) if setting.has_text else "",
        wording.fill("answer_current_point.txt", current_point=asked.current_point)
        if asked.current_point
        else "",
        wording.fill("answer_moment.txt", time=str(about)) if about else "",
        substitute(
            wording.text(TEMPLATE),
            question=asked.question,
            choices_block="\n".join(
                f"{letter}) {' '.join(text.split())}" for letter, text in asked.choices.items()
            ),
            video_duration=_in_words(material.duration),
        ),
    ]
    return Request(
        "\n\n".join(filter(None, parts)), video=video, letters="".join(asked.choices), temperature=temperature
    )


def _video(delivery: Delivery, material: Material, asked: Asked) -> Video:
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


def _context(wording: Wording, setting: Setting, material: Material, asked: Asked) -> str:
    is_stage1 = asked.stage == STAGE1
    until = asked.reference.end if is_stage1 and asked.reference else math.inf

    def listed(moments: Sequence[Moment], *, worded: bool = True) -> str:
        rows = (
            " ".join(filter(None, ("" if setting.no_timestamps else f"[{period}]", text if worded else "")))
            for period, text in moments
            if period.start < until
        )
        return "".join(f"\n{row}" for row in rows if row)

    spans = not setting.raw_transcript
    values = {
        "documents": "".join(f"\n{text}" for text in material.documents)
        if spans and not setting.no_goal
        else "",
        "goal_spans": listed(material.goals) if spans and not setting.no_goal else "",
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
    return f"{count} {unit}{'' if count == 1 else 's'}"
