"""Asking for wrong options: two blind ones, and one from a model that knows what really happened."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from benchside.analysis.items import STAGE1, STAGE2
from benchside.analysis.words import content_words
from benchside.core.times import Period
from benchside.prompts.context import DraftQuestion, SourceSpan, TimedText, WriterContext
from benchside.prompts.questions import OptionalText, RequiredText
from benchside.prompts.request import Request, Video
from benchside.prompts.shortlists import lettered_shortlist


class BlindDistractorsReply(BaseModel):
    first: RequiredText
    second: RequiredText


class GroundedDistractorReply(BaseModel):
    wrong: RequiredText


class BlindTimesReply(BaseModel):
    first: OptionalText
    second: OptionalText


class GroundedTimeReply(BaseModel):
    wrong: OptionalText


def video_for(setting: WriterContext, remark: SourceSpan) -> Video | None:
    """What a model that answers the item would see."""
    return setting.video(remark) if remark.stage == STAGE1 else setting.whole


def blind_request(setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, length: int) -> Request:
    """The writer sees neither the video nor what was said, like a model that guesses."""
    values = _about(setting, remark, posed) | {"length": _in_words(length, posed.answer)}
    request = setting.request(
        "blind", BlindDistractorsReply, None, setting.protocol.distractor_temperature, **values
    )
    return _begun_like(posed.answer, replace(request, hint=values["length"]))


def grounded_request(
    setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, length: int
) -> Request:
    video = video_for(setting, remark)
    values = _about(setting, remark, posed) | {
        "length": _in_words(length, posed.answer),
        "time": str(remark.when or "") if video else "",
        "quote": "" if video else setting.quote(remark),
        "summaries": "" if video else setting.so_far(remark),
    }
    request = setting.request(
        "grounded", GroundedDistractorReply, video, setting.protocol.distractor_temperature, **values
    )
    return _begun_like(posed.answer, replace(request, hint=values["length"]))


def other_moments(
    setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, answer: Period
) -> list[TimedText]:
    """The entries, or without a timeline the lines, that could be offered beside the answer."""
    known = setting.actions or setting.lines
    last = posed.current_point.start if posed.current_point else setting.shown.end
    # Where a task is taken up again, its other entries would be right too.
    same = {text for period, text in known if remark.stage == STAGE2 and period.distance(answer) < 0}
    return [
        each
        for each in known
        if each.period.distance(answer) >= setting.protocol.gap_seconds
        and each.period.end <= last
        and each.text not in same
    ]


def times_requests(
    setting: WriterContext,
    remark: SourceSpan,
    posed: DraftQuestion,
    answer: Period,
    others: Sequence[TimedText],
) -> tuple[Request, Request]:
    """The blind request and the grounded one."""
    video, temperature = setting.whole, setting.protocol.distractor_temperature
    values = _about(setting, remark, posed) | {"current_point": str(posed.current_point or "")}
    blind = setting.wording.fill("times_blind.txt", **values, moments=setting.listed(others, answer))
    grounded = setting.wording.fill(
        "times_grounded.txt",
        **values,
        quote="" if video else setting.quote(remark),
        moments=setting.listed(others, answer, described=not video),
    )
    return (
        Request(blind, schema=BlindTimesReply, temperature=temperature),
        Request(grounded, video=video, schema=GroundedTimeReply, temperature=temperature),
    )


def pick_request(
    setting: WriterContext,
    remark: SourceSpan,
    posed: DraftQuestion,
    shortlist: Sequence[TimedText],
    *,
    grounded: bool,
) -> Request:
    """For a small model: which of a few wrong moments is the most tempting."""
    options, letters = lettered_shortlist(setting, shortlist)
    quote = setting.quote(remark) if grounded else ""
    text = setting.wording.fill(
        "times_small.txt", **_about(setting, remark, posed), quote=quote, options=options
    )
    return Request(text, letters=letters, temperature=setting.protocol.distractor_temperature)


def video_only_request(
    setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, choices: dict[str, str]
) -> Request:
    """A video-only run, to learn which blind candidate is the more tempting."""
    text = setting.wording.fill(
        "fooling.txt",
        question=posed.question,
        current_point=str(posed.current_point or ""),
        choices_block="\n".join(f"{letter}) {option}" for letter, option in choices.items()),
    )
    return Request(text, video=video_for(setting, remark), letters="".join(choices))


def _about(setting: WriterContext, remark: SourceSpan, posed: DraftQuestion) -> dict[str, str]:
    asked = {"question": setting.aside(posed.question), "answer": setting.aside(posed.answer)}
    return setting.background(remark) | asked


def _begun_like(answer: str, request: Request) -> Request:
    """Or the answer would be the odd one out. A word that carries meaning is not lent."""
    first = answer.partition(" ")[0]
    return replace(request, opening=first if first.isalpha() and not content_words(first) else "")


def _in_words(length: int, answer: str) -> str:
    """Models count words far better than characters, but some scripts have no spaces."""
    words = len(answer.split())
    if len(answer) > 15 * words:
        return f"{length} characters"
    return f"{max(round(words * length / max(len(answer), 1)), 2)} words"
