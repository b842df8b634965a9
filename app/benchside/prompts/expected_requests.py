"""The requests that an item will take, for an estimate."""

from benchside.analysis.items import STAGE2, TIMED_STAGES
from benchside.core.times import Period
from benchside.prompts import distractors
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.questions import question_request
from benchside.prompts.request import Request


def item_requests(setting: WriterContext, remark: SourceSpan) -> list[Request]:
    """The remark stands in for the question and the answer, which are not written yet."""
    words, when = remark.quote[:200], remark.when or setting.shown
    midway = (when.end + setting.shown.end) / 2
    likely = DraftQuestion(
        words,
        str(when) if remark.stage in TIMED_STAGES else words,
        current_point=Period(midway, midway) if remark.stage == STAGE2 else None,
    )
    return [question_request(setting, remark), *distractor_requests(setting, remark, likely)]


def distractor_requests(setting: WriterContext, remark: SourceSpan, posed: DraftQuestion) -> list[Request]:
    if answer := Period.parse(posed.answer):
        if not (others := distractors.other_moments(setting, remark, posed, answer)):
            return []
        requests = list(distractors.times_requests(setting, remark, posed, answer, others))
    else:
        builders = (distractors.blind_request, distractors.grounded_request)
        requests = [build(setting, remark, posed, len(posed.answer)) for build in builders]
    run = distractors.video_only_request(setting, remark, posed, dict.fromkeys("ABC", posed.answer))
    return [*requests, run] if run.video and setting.protocol.video_only_run else requests
