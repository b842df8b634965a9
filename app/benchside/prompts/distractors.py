"""Requests for distractors: two written blind, and one by a model that knows what really happened."""

from collections.abc import Sequence
from dataclasses import replace

from benchside.analysis.items import STAGE1, STAGE2
from benchside.analysis.words import content_words
from benchside.core.times import Period
from benchside.prompts.context import DraftQuestion, SourceSpan, TimedText, WriterContext
from benchside.prompts.questions import OptionalText, RequiredText
from benchside.prompts.request import ReplySchema, Request, Video
from benchside.prompts.shortlists import lettered_shortlist


class BlindDistractorsReply(ReplySchema, sent_as="Blind"):
    first: RequiredText
    second: RequiredText


class GroundedDistractorReply(ReplySchema, sent_as="Grounded"):
    wrong: RequiredText


class BlindTimesReply(ReplySchema, sent_as="BlindTimes"):
    first: OptionalText
    second: OptionalText


class GroundedTimeReply(ReplySchema, sent_as="GroundedTime"):
    wrong: OptionalText


def video_for(context: WriterContext, span: SourceSpan) -> Video | None:
    """The video that a model would see when it answers the item."""
    return context.video(span) if span.stage == STAGE1 else context.whole_video


def blind_request(context: WriterContext, span: SourceSpan, draft: DraftQuestion, length: int) -> Request:
    """The writer sees neither the video nor what was said, like a model that guesses."""
    values = _item_values(context, span, draft) | {"length": _length_text(context, length, draft.answer)}
    temperature = context.protocol.distractor_temperature
    request = context.request(_stem(context, "blind"), BlindDistractorsReply, None, temperature, **values)
    return _with_same_opening(draft.answer, replace(request, hint=values["length"]))


def grounded_request(
    context: WriterContext, span: SourceSpan, draft: DraftQuestion, length: int, rivals: Sequence[str]
) -> Request:
    video, temperature = video_for(context, span), context.protocol.distractor_temperature
    values = _item_values(context, span, draft) | {
        "length": _length_text(context, length, draft.answer),
        "time": str(span.when or "") if video else "",
        "quote": "" if video else context.quote(span),
        "summaries": "" if video else context.history(span),
        "dialogue": "" if video else context.dialogue(span),
        "remarks": context.other_remarks(span),
        "act": context.brief(draft.cue),
        "rivals": "".join(f"\n{context.brief(text)}" for text in rivals),
    }
    request = context.request(
        _stem(context, "grounded"), GroundedDistractorReply, video, temperature, **values
    )
    return _with_same_opening(draft.answer, replace(request, hint=values["length"]))


def other_moments(
    context: WriterContext, span: SourceSpan, draft: DraftQuestion, answer: Period
) -> list[TimedText]:
    """The timeline actions that could be distractors, or the transcript lines if there is no timeline."""
    moments = context.actions or context.lines
    last = draft.current_point.start if draft.current_point else context.shown.end
    # Where a task is taken up again, its other entries would be right too.
    same_task = {text for period, text in moments if span.stage == STAGE2 and period.distance(answer) < 0}
    distant = (each for each in moments if each.period.distance(answer) >= context.protocol.gap_seconds)
    return [each for each in distant if each.period.end <= last and each.text not in same_task]


def times_requests(
    context: WriterContext,
    span: SourceSpan,
    draft: DraftQuestion,
    answer: Period,
    others: Sequence[TimedText],
) -> tuple[Request, Request]:
    """Return the blind request and the grounded one, for an item whose options are times."""
    video, temperature = context.whole_video, context.protocol.distractor_temperature
    values = _item_values(context, span, draft) | {"current_point": str(draft.current_point or "")}
    blind = context.prompts.fill("times_blind.txt", **values, moments=context.listing(others, answer))
    quote = "" if video else context.quote(span)
    moments = context.listing(others, answer, with_text=not video)
    grounded = context.prompts.fill("times_grounded.txt", **values, quote=quote, moments=moments)
    return (
        Request(blind, schema=BlindTimesReply, temperature=temperature),
        Request(grounded, video=video, schema=GroundedTimeReply, temperature=temperature),
    )


def pick_request(
    context: WriterContext,
    span: SourceSpan,
    draft: DraftQuestion,
    shortlist: Sequence[TimedText],
    *,
    grounded: bool,
) -> Request:
    """Ask a small model which of a few wrong moments is the most tempting."""
    options, letters = lettered_shortlist(context, shortlist)
    quote = context.quote(span) if grounded else ""
    values = _item_values(context, span, draft)
    text = context.prompts.fill("times_small.txt", **values, quote=quote, options=options)
    return Request(text, letters=letters, temperature=context.protocol.distractor_temperature)


def video_only_request(
    context: WriterContext, span: SourceSpan, draft: DraftQuestion, choices: dict[str, str]
) -> Request:
    """Ask the item with the video alone, to learn which blind candidate is more tempting."""
    text = context.prompts.fill(
        "fooling.txt",
        question=draft.question,
        current_point=str(draft.current_point or ""),
        choices_block="\n".join(f"{letter}) {option}" for letter, option in choices.items()),
    )
    return Request(text, video=video_for(context, span), letters="".join(choices))


def _item_values(context: WriterContext, span: SourceSpan, draft: DraftQuestion) -> dict[str, str]:
    asked = {"question": context.brief(draft.question), "answer": context.brief(draft.answer)}
    return context.shared_values(span) | asked


def _with_same_opening(answer: str, request: Request) -> Request:
    """Begin distractors with the answer's first word if it is filler, so the answer does not stand out."""
    first = answer.partition(" ")[0]
    return replace(request, opening=first if first.isalpha() and not content_words(first) else "")


def _stem(context: WriterContext, name: str) -> str:
    return f"{name}_small" if context.small else name


def _length_text(context: WriterContext, length: int, answer: str) -> str:
    """The audit counts characters. A small model can only count words, in scripts that have spaces."""
    words = len(answer.split())
    if not context.small or len(answer) > 15 * words:
        return f"{length} characters"
    return f"{max(round(words * length / max(len(answer), 1)), 2)} words"
