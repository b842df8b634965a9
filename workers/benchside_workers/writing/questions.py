"""Drafting a question and its answer from a span."""

from collections.abc import Callable, Sequence

from benchside.analysis.answers import read_answer
from benchside.analysis.contrast import SetKind, kind_of
from benchside.analysis.items import INTERVIEW, STAGE2, STAGE3
from benchside.core.times import Period, clear_part, first_overlap
from benchside.prompts import questions as prompts
from benchside.prompts import remarks
from benchside.prompts.context import DraftQuestion, SourceSpan, TimedText, WriterContext
from benchside.prompts.request import Request
from benchside.prompts.shortlists import NEAR_TIE, SHORTLIST_SIZE, best_matches, entry_at
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.calls.replies import parse_reply
from benchside_workers.providers.base import Reply

Ask = Callable[[str, Request], Reply]
"""Makes one of an item's calls, each of which has a name of its own."""

ANNOUNCEMENT_SECONDS = 30  # people say what they will do up to this long before they do it
NO_REASON = "The writer gave no reason."
NO_REASON_FOUND = "The built-in model found no reason."


class DeclinedError(Exception):
    """The span makes no fair question. That is common, and is not a failure."""


def ask_for_unit(caller: ModelCaller, unit: str) -> Ask:
    return lambda name, request: caller.ask(f"{unit}:{name}", request)


def draft_question(ask: Ask, context: WriterContext, source: SourceSpan) -> DraftQuestion:
    if source.stage == STAGE2:
        draft = (_draft_small_stage2 if context.small else _draft_stage2)(ask, context, source)
        if draft.current_point and first_overlap(context.excluded, *draft.current_point):
            raise DeclinedError(f"The writer put the later step at {draft.current_point}, which is excluded.")
        return draft
    reply = ask("question", prompts.question_request(context, source))
    if source.stage not in (STAGE3, INTERVIEW):
        if context.small:
            return _small_stage1_draft(source, parse_reply(reply, prompts.SmallStage1Reply))
        return _stage1_draft(context, source, parse_reply(reply, prompts.Stage1Reply))
    if source.stage != STAGE3:
        written = parse_reply(reply, prompts.QuestionAnswerReply)
        return DraftQuestion(written.question, written.answer, written.rationale)
    answer = str((source.when or context.shown).in_whole_seconds())
    if not context.media:
        worded = parse_reply(reply, prompts.QuestionOnlyReply)
        return DraftQuestion(worded.question, answer, worded.rationale)
    inferred = parse_reply(reply, prompts.Stage3Reply)
    if not inferred.question:
        raise DeclinedError(inferred.rationale or NO_REASON)
    if not inferred.cue:
        raise DeclinedError("The writer named nothing visible that led to the judgement.")
    return DraftQuestion(inferred.question, answer, inferred.rationale, cue=inferred.cue)


def pick(ask: Ask, name: str, shortlist: Sequence[TimedText], request: Request) -> TimedText:
    if len(shortlist) == 1:
        return shortlist[0]
    letter = read_answer(ask(name, request).text, dict.fromkeys(request.letters, ""))
    return shortlist[request.letters.index(letter) if letter else 0]


def _stage1_draft(context: WriterContext, source: SourceSpan, reply: prompts.Stage1Reply) -> DraftQuestion:
    """People speak ahead of their hands, so the clip is centred on the act wherever the writer saw it."""
    if not reply.question:
        raise DeclinedError(reply.rationale or NO_REASON)
    act, clip = prompts.read_time(reply.act_time), None
    if act and context.video(source) and source.clip and source.clip.start <= act.middle <= source.clip.end:
        half = context.protocol.clip_seconds / 2
        clip = Period(max(act.middle - half, context.shown.start), min(act.middle + half, context.shown.end))
        clip = clear_part(clip, source.clip.middle, context.excluded)
    return DraftQuestion(reply.question, reply.answer, reply.rationale, cue=reply.act, clip=clip)


def _draft_stage2(ask: Ask, context: WriterContext, source: SourceSpan) -> DraftQuestion:
    reply = parse_reply(ask("question", prompts.question_request(context, source)), prompts.Stage2Reply)
    proposed, point = prompts.read_time(reply.prepared), prompts.read_time(reply.current_point)
    if not (reply.question and proposed and point):
        raise DeclinedError(reply.rationale or NO_REASON)
    point = point.in_whole_seconds()
    if point.start >= context.shown.end:
        raise DeclinedError(f"The writer put the later step at {point}, after the recording's end.")
    # The timeline's bounds were shown in whole seconds, so an entry may end a little after it seemed to.
    entry = entry_at(context.actions, proposed, reply.question, point.start + 0.5)
    if entry is None:
        raise DeclinedError(
            f"The writer put the preparation at {proposed}, but no action of the timeline "
            f"lies there and ends before the later step, at {point}."
        )
    point = Period(point.start, min(point.end, context.shown.end)).in_whole_seconds()
    return DraftQuestion(reply.question, str(entry.period.in_whole_seconds()), reply.rationale, point)


def _small_stage1_draft(source: SourceSpan, reply: prompts.SmallStage1Reply) -> DraftQuestion:
    """A small model never declines. Where a remark has no reason, it invents one or repeats the act."""
    if not remarks.is_taken_from(source.quote, reply.answer):
        raise DeclinedError(f"{NO_REASON_FOUND} Its answer, “{reply.answer}”, is not in the remark.")
    unlinked = kind_of(reply.answer) == SetKind.REASON and not remarks.has_link(source.quote)
    if unlinked and not remarks.shared_words(reply.answer, source.quote, besides=reply.question):
        raise DeclinedError(f"{NO_REASON_FOUND} Its answer, “{reply.answer}”, only repeats the act.")
    return DraftQuestion(
        reply.question, remarks.in_third_person(reply.answer), "The answer restates the remark."
    )


def _draft_small_stage2(ask: Ask, context: WriterContext, source: SourceSpan) -> DraftQuestion:
    """A small model only picks the later step from a shortlist, and words the question."""
    entry, shortlist = _preparation_and_later_steps(context, source)
    step = pick(ask, "later step", shortlist, prompts.later_step_request(context, source, shortlist))
    reply = ask("question", prompts.small_stage2_request(context, source, step))
    return DraftQuestion(
        parse_reply(reply, prompts.SmallStage2Reply).question,
        str(entry.period.in_whole_seconds()),
        f"By the remark's words, “{entry.text}” prepares for “{step.text}”.",
        step.period.in_whole_seconds(),
    )


def _preparation_and_later_steps(
    context: WriterContext, source: SourceSpan
) -> tuple[TimedText, list[TimedText]]:
    """The remark must name both an action at its own time and, as its purpose, another that comes later."""
    if not (splits := remarks.acts_and_purposes(source.quote)):
        raise DeclinedError("The built-in model found no words in the remark that say what the act is for.")
    when = source.when or context.shown
    announced = Period(when.start, when.end + ANNOUNCEMENT_SECONDS)
    problem = "No action of the timeline at the time of the remark matches what it says is being done."
    for act, purpose in splits:
        entry = entry_at(context.actions, announced, act, context.shown.end)
        if entry is None or not remarks.shared_words(entry.text, act):
            continue
        problem = f"No later action of the timeline matches what the remark says “{entry.text}” is for."
        later = [
            each
            for each in context.actions
            if each.period.start >= entry.period.end
            and remarks.shared_words(each.text, purpose, besides=f"{act} {entry.text}")
        ]
        if later:
            return entry, best_matches(later, purpose, within=NEAR_TIE)[:SHORTLIST_SIZE]
    raise DeclinedError(problem)
