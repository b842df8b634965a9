"""Asking for a question and its answer, at each stage."""

import re
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, model_validator

from benchside.analysis.items import INTERVIEW, STAGE2, STAGE3, TIMED_STAGES
from benchside.core.text import normalise
from benchside.core.times import Period, parse_seconds
from benchside.prompts.context import SourceSpan, TimedText, WriterContext
from benchside.prompts.request import Request
from benchside.prompts.shortlists import lettered_shortlist

CUE_BEFORE, CUE_AFTER = 45, 30  # seconds around the remark
WHOLE_THOUGHT = 10  # words


def read_time(text: str) -> Period | None:
    """Read `140s-212s`, `2:20 to 3:32` or a single time."""
    times = [parse_seconds(part) for part in re.split(r"[-–—]|\bto\b", text.strip(" []()"))]
    start, end = times[0], times[-1]
    return None if start is None or end is None or len(times) > 2 or end < start else Period(start, end)


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("must not be blank")
    return text


OptionalText = Annotated[str, AfterValidator(normalise)]
RequiredText = Annotated[OptionalText, AfterValidator(_not_blank)]


class QuestionAnswerReply(BaseModel):
    question: RequiredText
    answer: RequiredText
    rationale: OptionalText


class QuestionOnlyReply(BaseModel):
    question: RequiredText
    rationale: OptionalText


class Stage2Reply(BaseModel):
    rationale: OptionalText
    question: OptionalText  # empty where the writer declines
    prepared: OptionalText
    current_point: OptionalText

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if self.question and not (read_time(self.prepared) and read_time(self.current_point)):
            raise ValueError("prepared and current_point must be times, such as 140s-212s")
        return self


class Stage3Reply(BaseModel):
    cue: OptionalText
    rationale: OptionalText
    question: OptionalText  # empty where the writer declines


def prompts_for(stage: str, *, small: bool, video: bool) -> list[str]:
    """The names of the prompts that make an item, the question's first."""
    own = stage
    if stage == STAGE2 and small:
        own = "stage2_small"
    elif stage == STAGE3 and not video:
        own = "stage3_unseen"
    wrong = "distractors" if stage not in TIMED_STAGES else "times_small" if small else "times"
    return [own, wrong, "fooling"] if video else [own, wrong]


def question_request(setting: WriterContext, remark: SourceSpan) -> Request:
    when = remark.when or setting.shown
    schema: type[BaseModel]
    if remark.stage == STAGE2:
        stem, schema = STAGE2, Stage2Reply
        values = {
            "summaries": setting.listed(setting.summaries, when),
            "actions": setting.listed(setting.actions, when),
        }
    elif remark.stage == STAGE3 and setting.media:
        stem, schema = STAGE3, Stage3Reply
        reach = Period(max(when.start - CUE_BEFORE, setting.shown.start), when.end + CUE_AFTER)
        values = {"bounds": setting.listed(setting.actions, when, described=False), "cue_time": str(reach)}
    elif remark.stage == STAGE3:
        stem, schema, values = "stage3_unseen", QuestionOnlyReply, {}
    else:
        stem = INTERVIEW if remark.stage == INTERVIEW else "stage1"
        schema, values = QuestionAnswerReply, {"summaries": "" if setting.small else setting.so_far(remark)}
        if setting.small and _stands_alone(remark):  # a small model asks about whatever it has read
            values["before"] = ""
    return _request(setting, remark, stem, schema, **values)


def _stands_alone(remark: SourceSpan) -> bool:
    return remark.before.endswith((".", "?", "!")) and len(remark.quote.split()) >= WHOLE_THOUGHT


def later_step_request(setting: WriterContext, remark: SourceSpan, shortlist: Sequence[TimedText]) -> Request:
    """For a small model: which of a few later steps the remark prepares for."""
    options, letters = lettered_shortlist(setting, shortlist)
    values = setting.background(remark) | {"quote": setting.quote(remark), "options": options}
    return Request(setting.wording.fill("stage2_later.txt", **values), letters=letters)


def small_stage2_request(setting: WriterContext, remark: SourceSpan, later: TimedText) -> Request:
    return _request(setting, remark, "stage2_small", QuestionOnlyReply, later=setting.aside(later.text))


def _request(
    setting: WriterContext, remark: SourceSpan, stem: str, schema: type[BaseModel], **own: str
) -> Request:
    values = setting.background(remark) | {
        "quote": setting.quote(remark),
        "before": setting.lead_in(remark),
        "marked": setting.marked(remark),
        "time": "" if setting.small else str(remark.when or ""),
        "previous": setting.aside(remark.previous),
    }
    temperature = setting.protocol.question_temperature
    return setting.request(stem, schema, setting.video(remark), temperature, **values | own)
