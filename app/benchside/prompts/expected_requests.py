"""The requests that writing an item will take, from which its cost is estimated."""

from collections.abc import Sequence

from benchside.analysis.contrast import SET_SIZE, ClipAnswer
from benchside.analysis.items import STAGE2, TIMED_STAGES
from benchside.core.times import Period
from benchside.prompts import distractors
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.contrast import pool_requests
from benchside.prompts.questions import question_request
from benchside.prompts.request import Request


def item_requests(context: WriterContext, span: SourceSpan) -> list[Request]:
    """The span's quote stands in for the question and the answer, which are not written yet."""
    quote, when = span.quote[:200], span.when or context.shown
    midway = (when.end + context.shown.end) / 2
    asked_at = Period(midway, midway) if span.stage == STAGE2 else None
    draft = DraftQuestion(quote, str(when) if span.stage in TIMED_STAGES else quote, current_point=asked_at)
    return [question_request(context, span), *distractor_requests(context, span, draft)]


def contrast_requests(context: WriterContext, spans: Sequence[SourceSpan]) -> list[Request]:
    """Up to a quarter of the spans are taken to be left over, and to need written distractors."""
    placed = min(-(-len(spans) // 4), len(spans) // SET_SIZE) * SET_SIZE
    requests = [question_request(context, span) for span in spans[:placed]]
    requests += [request for span in spans[placed:] for request in item_requests(context, span)]
    return requests + pool_requests(context, [_clip_answer(context, span) for span in spans])


def member_requests(context: WriterContext, span: SourceSpan, is_first: bool) -> list[Request]:
    """When a set is written again, each member takes a call, and one more words their options alike."""
    grouping = pool_requests(context, [_clip_answer(context, span)] * SET_SIZE) if is_first else []
    return [question_request(context, span), *grouping]


def _clip_answer(context: WriterContext, span: SourceSpan) -> ClipAnswer:
    return ClipAnswer(span.clip or context.shown, span.quote[:100], span.quote[:100])


def distractor_requests(context: WriterContext, span: SourceSpan, draft: DraftQuestion) -> list[Request]:
    if answer := Period.parse(draft.answer):
        if not (others := distractors.other_moments(context, span, draft, answer)):
            return []
        requests = list(distractors.times_requests(context, span, draft, answer, others))
    else:
        blind = distractors.blind_request(context, span, draft, len(draft.answer))
        requests = [
            blind,
            distractors.grounded_request(context, span, draft, len(draft.answer), [draft.answer] * 2),
        ]
    video_only = distractors.video_only_request(context, span, draft, dict.fromkeys("ABC", draft.answer))
    return [*requests, video_only] if video_only.video and context.protocol.video_only_run else requests
