"""The candidates for an item's distractors."""

from collections.abc import Sequence

from benchside.analysis.answers import read_answer
from benchside.analysis.options import all_differ, lettered_options
from benchside.core.times import Period
from benchside.prompts import distractors as prompts
from benchside.prompts.catalog import GROUNDED_TITLE
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.questions import read_time
from benchside.prompts.shortlists import SHORTLIST_SIZE, best_matches
from benchside_workers.calls.replies import parse_reply
from benchside_workers.writing.questions import Ask, pick

MAX_TRIES = 3
_GROUNDED = "grounded"  # Replies are logged under this name, and a resumed job finds them by it.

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
        grounded = parse_reply(ask(_call_name(_GROUNDED, number), request), prompts.GroundedDistractorReply)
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
        grounded = parse_reply(ask(_GROUNDED, requests[1]), prompts.GroundedTimeReply)
        return _valid_times([blind.first, blind.second]), _valid_times([grounded.wrong])
    picked = []
    for name, quote in (("blind", ""), ("blind 2", ""), (_GROUNDED, source.quote)):
        if shortlist := best_matches(others, f"{draft.question} {quote}")[:SHORTLIST_SIZE]:
            request = prompts.pick_request(context, source, draft, shortlist, grounded=name == _GROUNDED)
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


def title_of(call_name: str) -> str:
    """What a page calls one of an item's calls."""
    titles = {_call_name(_GROUNDED, n): _call_name(GROUNDED_TITLE, n) for n in range(1, MAX_TRIES + 1)}
    return titles.get(call_name, call_name)


def _call_name(name: str, number: int) -> str:
    return name if number == 1 else f"{name} {number}"
