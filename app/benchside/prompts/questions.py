"""Requests for a question and its answer, at each stage."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2, STAGE3, TIMED_STAGES
from benchside.core.text import normalise
from benchside.core.times import Period, parse_seconds
from benchside.prompts.context import SourceSpan, TimedText, WriterContext
from benchside.prompts.remarks import answer_opening, unfinished_sentence
from benchside.prompts.request import ReplySchema, Request
from benchside.prompts.shortlists import lettered_shortlist

CUE_BEFORE, CUE_AFTER = 45, 30  # seconds around the span
STANDALONE_WORDS = 10  # a quote of this many words can be understood without what came before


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


class QuestionAnswerReply(ReplySchema, sent_as="Reasoned"):
    question: RequiredText
    answer: RequiredText
    rationale: OptionalText


class Stage1Reply(ReplySchema):
    rationale: OptionalText
    act: OptionalText
    act_time: OptionalText
    question: OptionalText  # empty where the writer declines
    answer: OptionalText

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if self.question and not self.answer:
            raise ValueError("a question needs its answer")
        return self


class SmallStage1Reply(ReplySchema):
    answer: RequiredText  # first, since a small model that begins with a question answers it from memory
    question: RequiredText


class SmallStage2Reply(ReplySchema):
    question: RequiredText


class QuestionOnlyReply(ReplySchema, sent_as="Worded"):
    question: RequiredText
    rationale: OptionalText


class Stage2Reply(ReplySchema, sent_as="Prepared"):
    rationale: OptionalText
    question: OptionalText  # empty where the writer declines
    prepared: OptionalText
    current_point: OptionalText

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if self.question and not (read_time(self.prepared) and read_time(self.current_point)):
            raise ValueError("prepared and current_point must be times, such as 140s-212s")
        return self


class Stage3Reply(ReplySchema, sent_as="Inferred"):
    cue: OptionalText
    rationale: OptionalText
    question: OptionalText  # empty where the writer declines


def prompts_for(stage: str, *, small: bool, video: bool) -> list[str]:
    """The names of the prompts that make an item, the question's first."""
    question = stage
    if stage in (STAGE1, STAGE2) and small:
        question = f"{stage}_small"
    elif stage == STAGE3 and not video:
        question = "stage3_unseen"
    distractors = ("times" if stage in TIMED_STAGES else "distractors") + ("_small" if small else "")
    return [question, distractors, "fooling"] if video else [question, distractors]


def question_request(context: WriterContext, span: SourceSpan) -> Request:
    when = span.when or context.shown
    schema: type[ReplySchema]
    if span.stage == STAGE2:
        summaries, actions = context.listing(context.summaries, when), context.listing(context.actions, when)
        stem, schema, values = STAGE2, Stage2Reply, {"summaries": summaries, "actions": actions}
    elif span.stage == STAGE3 and context.media:
        stem, schema = STAGE3, Stage3Reply
        cue = Period(max(when.start - CUE_BEFORE, context.shown.start), when.end + CUE_AFTER)
        values = {"bounds": context.listing(context.actions, when, with_text=False), "cue_time": str(cue)}
    elif span.stage == STAGE3:
        stem, schema, values = "stage3_unseen", QuestionOnlyReply, {}
    elif span.stage == INTERVIEW:
        stem, schema = INTERVIEW, QuestionAnswerReply
        values = {"summaries": "" if context.small else context.history(span)}
        if context.small and _stands_alone(span):  # a small model asks about whatever it has read
            values["before"] = ""
    elif context.small:
        return _small_stage1_request(context, span)
    else:
        stem, schema = STAGE1, Stage1Reply
        values = {"summaries": context.history(span), "dialogue": context.dialogue(span)}
        values["main_speaker"] = context.brief(context.main_speaker)
    return _request(context, span, stem, schema, **values)


def _stands_alone(span: SourceSpan) -> bool:
    return span.before.endswith((".", "?", "!")) and len(span.quote.split()) >= STANDALONE_WORDS


def _small_stage1_request(context: WriterContext, span: SourceSpan) -> Request:
    """The model reads only the remark's own sentence, and its answer is begun where the reason begins."""
    before = unfinished_sentence(context.text_before(span))
    request = _request(context, span, "stage1_small", SmallStage1Reply, summaries="", before=before)
    return replace(request, opening="" if span.note else answer_opening(context.quote(span)))


def later_step_request(context: WriterContext, span: SourceSpan, shortlist: Sequence[TimedText]) -> Request:
    """Ask a small model which of a few later steps the span prepares for."""
    options, letters = lettered_shortlist(context, shortlist)
    values = context.shared_values(span) | {"quote": context.quote(span), "options": options}
    return Request(context.prompts.fill("stage2_later.txt", **values), letters=letters)


def small_stage2_request(context: WriterContext, span: SourceSpan, later: TimedText) -> Request:
    return _request(context, span, "stage2_small", SmallStage2Reply, later=context.brief(later.text))


def _request(
    context: WriterContext, span: SourceSpan, stem: str, schema: type[ReplySchema], **extra: str
) -> Request:
    values = context.shared_values(span) | {
        "quote": context.quote(span),
        "before": context.text_before(span),
        "marked": context.marked_quote(span),
        "time": "" if context.small else str(span.when or ""),
        "previous": context.brief(span.previous),
    }
    temperature = context.protocol.question_temperature
    return context.request(stem, schema, context.video(span), temperature, **values | extra)
