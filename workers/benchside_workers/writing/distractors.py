"""The candidates for an item's distractors."""

from collections.abc import Sequence

from benchside.analysis.answers import read_answer
from benchside.analysis.options import all_differ, lettered_options
from benchside.core.times import Period
from benchside.prompts import distractors as prompts
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.questions import read_time
from benchside.prompts.shortlists import SHORTLIST_SIZE, best_matches
from benchside_workers.calls.replies import parse_reply
from benchside_workers.writing.questions import Ask, pick

MAX_TRIES = 3

Candidates = tuple[list[str], list[str]]  # the blind ones, then the grounded ones


def prose_candidates(
    ask: Ask, context: WriterContext, source: SourceSpan, draft: DraftQuestion, lengths: tuple[int, int]
) -> Candidates:
    """A call is repeated when two options are the same. If they stay so, a check tells the reviewer."""
    for number in range(1, MAX_TRIES + 1):
        request = prompts.blind_request(context, source, draft, lengths[0])
        blind = parse_reply(ask(_call_name("blind", number), request), prompts.BlindDistractorsReply)
        if all_differ([draft.answer, blind.first, blind.second]):
            break
    for number in range(1, MAX_TRIES + 1):
        request = prompts.grounded_request(context, source, draft, lengths[1], [blind.first, blind.second])
        grounded = parse_reply(ask(_call_name("grounded", number), request), prompts.GroundedDistractorReply)
        if all_differ([draft.answer, grounded.wrong]):
            break
    return [blind.first, blind.second], [grounded.wrong]


def time_candidates(
    ask: Ask, context: WriterContext, source: SourceSpan, draft: DraftQuestion, answer: Period
) -> Candidates:
    """There may be fewer than three candidates, or none: the chooser draws what is missing."""
    others = prompts.other_moments(context, source, draft, answer)
    if not others:
        return [], []
    if not context.small:
        requests = prompts.times_requests(context, source, draft, answer, others)
        blind = parse_reply(ask("blind", requests[0]), prompts.BlindTimesReply)
        grounded = parse_reply(ask("grounded", requests[1]), prompts.GroundedTimeReply)
        return _valid_times([blind.first, blind.second]), _valid_times([grounded.wrong])
    picked = []
    for name, quote in (("blind", ""), ("blind 2", ""), ("grounded", source.quote)):
        if shortlist := best_matches(others, f"{draft.question} {quote}")[:SHORTLIST_SIZE]:
            request = prompts.pick_request(context, source, draft, shortlist, grounded=name == "grounded")
            moment = pick(ask, name, shortlist, request)
            picked.append(str(moment.period))
            others = [each for each in others if each.period.distance(moment.period) >= 0 and each != moment]
    return picked[:2], picked[2:]


def video_only_choice(
    ask: Ask, context: WriterContext, source: SourceSpan, draft: DraftQuestion, options: Sequence[str]
) -> int | None:
    """Return the index of the option that a model chooses from the video alone. The answer is at 0."""
    choices, _ = lettered_options(draft.question, options[0], options[1:])
    request = prompts.video_only_request(context, source, draft, choices)
    if not (context.protocol.video_only_run and request.video and len(options) > 2 and all_differ(options)):
        return None
    letter = read_answer(ask("video-only run", request).text, choices)
    return options.index(choices[letter]) if letter else None


def _valid_times(texts: Sequence[str]) -> list[str]:
    return [str(period) for period in map(read_time, texts) if period]


def _call_name(name: str, number: int) -> str:
    return name if number == 1 else f"{name} {number}"
