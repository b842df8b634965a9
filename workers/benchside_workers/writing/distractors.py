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

DRAWS = 3

Candidates = tuple[list[str], list[str]]  # the blind and the grounded


def prose(
    ask: Ask, setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, lengths: tuple[int, int]
) -> Candidates:
    """A call is made again when an option repeats. If the model keeps at it, a check tells the reviewer."""
    for draw in range(1, DRAWS + 1):
        request = prompts.blind_request(setting, remark, posed, lengths[0])
        blind = parse_reply(ask(_numbered("blind", draw), request), prompts.BlindDistractorsReply)
        if all_differ([posed.answer, blind.first, blind.second]):
            break
    for draw in range(1, DRAWS + 1):
        request = prompts.grounded_request(setting, remark, posed, lengths[1])
        grounded = parse_reply(ask(_numbered("grounded", draw), request), prompts.GroundedDistractorReply)
        if all_differ([posed.answer, grounded.wrong]):
            break
    return [blind.first, blind.second], [grounded.wrong]


def times(
    ask: Ask, setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, answer: Period
) -> Candidates:
    """There may be fewer than three, or none: the chooser draws what is missing."""
    others = prompts.other_moments(setting, remark, posed, answer)
    if not others:
        return [], []
    if not setting.small:
        requests = prompts.times_requests(setting, remark, posed, answer, others)
        blind = parse_reply(ask("blind", requests[0]), prompts.BlindTimesReply)
        grounded = parse_reply(ask("grounded", requests[1]), prompts.GroundedTimeReply)
        return _readable([blind.first, blind.second]), _readable([grounded.wrong])
    picked = []
    for name, about in (("blind", ""), ("blind 2", ""), ("grounded", remark.quote)):
        if shortlist := best_matches(others, f"{posed.question} {about}")[:SHORTLIST_SIZE]:
            request = prompts.pick_request(setting, remark, posed, shortlist, grounded=name == "grounded")
            moment = pick(ask, name, shortlist, request)
            picked.append(str(moment.period))
            others = [each for each in others if each.period.distance(moment.period) >= 0 and each != moment]
    return picked[:2], picked[2:]


def fooling(
    ask: Ask, setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, options: Sequence[str]
) -> int | None:
    """Which of `options`, the answer first, a model chooses that has nothing but the video."""
    choices, _ = lettered_options(posed.question, options[0], options[1:])
    request = prompts.video_only_request(setting, remark, posed, choices)
    if not (setting.protocol.video_only_run and request.video and len(options) > 2 and all_differ(options)):
        return None
    letter = read_answer(ask("video-only run", request).text, choices)
    return options.index(choices[letter]) if letter else None


def _readable(texts: Sequence[str]) -> list[str]:
    return [str(period) for period in map(read_time, texts) if period]


def _numbered(name: str, draw: int) -> str:
    return name if draw == 1 else f"{name} {draw}"
