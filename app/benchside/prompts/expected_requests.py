"""The requests that writing an item will take, from which its cost is estimated."""

from benchside.analysis.items import STAGE2, TIMED_STAGES
from benchside.core.times import Period
from benchside.prompts import distractors
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.questions import question_request
from benchside.prompts.request import Request


def item_requests(context: WriterContext, span: SourceSpan) -> list[Request]:
    """The span's quote stands in for the question and the answer, which are not written yet."""
    quote, when = span.quote[:200], span.when or context.shown
    midway = (when.end + context.shown.end) / 2
    asked_at = Period(midway, midway) if span.stage == STAGE2 else None
    draft = DraftQuestion(quote, str(when) if span.stage in TIMED_STAGES else quote, current_point=asked_at)
    return [question_request(context, span), *distractor_requests(context, span, draft)]


def distractor_requests(context: WriterContext, span: SourceSpan, draft: DraftQuestion) -> list[Request]:
    if answer := Period.parse(draft.answer):
        if not (others := distractors.other_moments(context, span, draft, answer)):
            return []
        requests = list(distractors.times_requests(context, span, draft, answer, others))
    else:
        builders = (distractors.blind_request, distractors.grounded_request)
        requests = [build(context, span, draft, len(draft.answer)) for build in builders]
    video_only = distractors.video_only_request(context, span, draft, dict.fromkeys("ABC", draft.answer))
    return [*requests, video_only] if video_only.video and context.protocol.video_only_run else requests
