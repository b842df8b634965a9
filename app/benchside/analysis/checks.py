"""The checks on items. A hard fault keeps an item from being accepted without an override."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from benchside.analysis.contrast import broken_sets
from benchside.analysis.items import STAGE2, TIMED_STAGES, Question, RecordingFacts
from benchside.analysis.words import content_words, words

RESTATED_OVERLAP = 0.8  # the share of the answer's words that a distractor repeats
LENGTH_RATIO = 1.6  # an answer this many times longer or shorter than every distractor stands out
DUPLICATE_OVERLAP = 0.8  # the share of their words that two items have in common
QUOTED_WORDS = 7
_NEGATIONS = {"not", "no", "never", "cannot", "without"}
_SPOKEN_WORDS = {"i", "my", "we", "our", "because", "since", "so", "otherwise"}
_NARRATION = re.compile(
    r"\b(narrat\w+|transcript|voice-?over|speaker|remark(s|ed)?|comment(s|ed|ary)?|says?|said|saying"
    r"|mention(s|ed|ing)?|announc(es?|ed)|(states|stated|explains|notes) that|aloud)\b",
    re.IGNORECASE,
)


class Fault(NamedTuple):
    id: str  # the question's id
    check: str
    message: str


class Check(NamedTuple):
    title: str
    hard: bool


CheckFunction = Callable[[Question, RecordingFacts], str | None]
# These checks compare items with each other, or take a model or the database. `_check` registers the rest.
CHECKS = {
    "excluded": Check("Excluded", hard=True),
    "duplicate": Check("Near-duplicate", hard=False),
    "broken_set": Check("Broken contrast set", hard=True),
    "guessable": Check("Guessed without the video", hard=False),
    "doubtful_key": Check("Doubtful key", hard=False),
    "twins": Check("Options mean the same", hard=False),
    "repeated": Check("Repeats another item", hard=False),
}
COMPARING_CHECKS = ("duplicate", "broken_set")
# In a contrast set, whatever marks an option out is right for one clip and wrong for the other two.
_MOOT_IN_A_SET = ("length", "echo")
_FUNCTIONS: dict[str, CheckFunction] = {}
BENCHMARK_CHECKS = frozenset({"same_options", "restated", "length", "echo", "duplicate", "discrepancy"})


def faults(questions: Sequence[Question], facts: RecordingFacts) -> list[Fault]:
    """Find the faults in one recording's items, including near-duplicates among them."""
    return [*(fault for each in questions for fault in item_faults(each, facts)), *compare(questions)]


def item_faults(question: Question, facts: RecordingFacts) -> list[Fault]:
    messages = ((name, run(question, facts)) for name, run in _FUNCTIONS.items() if _applies(name, question))
    return [Fault(question.id, name, message) for name, message in messages if message]


def compare(questions: Sequence[Question]) -> Iterator[Fault]:
    yield from duplicates(questions)
    for id_ in sorted(broken_sets(questions)):
        yield Fault(id_, "broken_set", "Its contrast set no longer has one clip for each option.")


def _applies(check: str, question: Question) -> bool:
    if question.contrast_set and check in _MOOT_IN_A_SET:
        return False
    return check != "discrepancy" if question.checks is None else check in question.checks


def _check(title: str, *, hard: bool, timed: bool | None = None) -> Callable[[CheckFunction], CheckFunction]:
    """Register a check. `timed` limits it to options that are times (True) or prose (False)."""

    def register(function: CheckFunction) -> CheckFunction:
        def where_it_applies(question: Question, facts: RecordingFacts) -> str | None:
            applies = timed is None or (len(question.options) > 1 and timed == bool(question.periods))
            return function(question, facts) if applies else None

        CHECKS[function.__name__], _FUNCTIONS[function.__name__] = Check(title, hard), where_it_applies
        return function

    return register


def option_name(index: int) -> str:
    return f"Distractor {index}" if index else "The answer"


@_check("Equal options", hard=True)
def same_options(question: Question, _: RecordingFacts) -> str | None:
    for (first, one), (second, other) in combinations(enumerate(question.options), 2):
        # In a short option, such as “A” or “to the left”, every word counts.
        alike = content_words(one) == content_words(other) and len(content_words(one)) > 2
        if alike or (words(one) or one) == (words(other) or other):
            return f"{option_name(first)} and {option_name(second).lower()} say the same."
    return None


@_check("Answer restated", hard=False, timed=False)
def restated(question: Question, _: RecordingFacts) -> str | None:
    answer = set(content_words(question.options[0])) - set(content_words(question.text))
    for index, text in enumerate(question.options[1:], 1):
        other = set(content_words(text))
        opposite = bool(answer & _NEGATIONS) != bool(other & _NEGATIONS)
        if len(answer) > 1 and not opposite and len(answer & other) > RESTATED_OVERLAP * len(answer):
            return f"{option_name(index)} repeats the answer's words, so it may be true too."
    return None


@_check("Length gives it away", hard=False, timed=False)
def length(question: Question, _: RecordingFacts) -> str | None:
    answer, *others = map(len, question.options)
    if answer > max(max(others) * LENGTH_RATIO, max(others) + 15):
        return "The answer is much longer than the distractors."
    if min(others) > max(answer * LENGTH_RATIO, answer + 15):
        return "The answer is much shorter than the distractors."
    return None


@_check("Echoes the question", hard=False, timed=False)
def echo(question: Question, _: RecordingFacts) -> str | None:
    asked = set(content_words(question.text))
    answer, *others = (len(asked.intersection(content_words(text))) for text in question.options)
    if answer >= max(others) + 2:
        return f"The answer shares {answer} words with the question, far more than any distractor."
    return None


@_check("Mentions the narration", hard=True)
def narration(question: Question, _: RecordingFacts) -> str | None:
    if mention := _NARRATION.search(question.text):
        return f"The question has “{mention[0]}”, but those who answer it hear nothing."
    # Naming an action in the speaker's words is fine. Their first person, or their reason, is not.
    spoken, answer = set(word_ngrams(question.quote)), set(content_words(question.options[0]))
    for run in filter(spoken.__contains__, word_ngrams(question.text)):
        if _SPOKEN_WORDS.intersection(run.split()) or len(answer.intersection(content_words(run))) > 2:
            return f"The question quotes the speaker: “{run}”."
    return None


def word_ngrams(text: str) -> Iterator[str]:
    split = words(text)
    return (" ".join(split[at : at + QUOTED_WORDS]) for at in range(len(split) - QUOTED_WORDS + 1))


@_check("Not a time", hard=True, timed=False)
def not_a_time(question: Question, _: RecordingFacts) -> str | None:
    return "Every option must be a time, as in 140s-170s." if question.group in TIMED_STAGES else None


@_check("Unequal widths", hard=True, timed=True)
def width(question: Question, _: RecordingFacts) -> str | None:
    widths = [round(period.width, 3) for period in question.periods]
    if min(widths) <= 0:
        return f"{option_name(widths.index(min(widths)))} does not end after it starts."
    if len(set(widths)) > 1:
        return f"The options differ in width: {', '.join(f'{each:g}' for each in widths)} seconds."
    return None


@_check("Outside the video", hard=True, timed=True)
def outside(question: Question, facts: RecordingFacts) -> str | None:
    for index, period in enumerate(question.periods):
        if period.start < facts.intro:
            return f"{option_name(index)} starts inside the intro, which is withheld."
        if facts.duration and period.end > math.ceil(facts.duration):
            return f"{option_name(index)} ends after the video does."
    return None


@_check("Too close", hard=True, timed=True)
def too_close(question: Question, facts: RecordingFacts) -> str | None:
    for (first, one), (second, other) in combinations(enumerate(question.periods), 2):
        if one.distance(other) < facts.gap_seconds:
            both = f"{option_name(first)} and {option_name(second).lower()}"
            return f"{both} are under {facts.gap_seconds} seconds apart."
    return None


@_check("Not in the past", hard=True, timed=True)
def not_past(question: Question, _: RecordingFacts) -> str | None:
    if question.current_point is None:
        return "It does not say at what moment it is asked." if question.group == STAGE2 else None
    late = (index for index, each in enumerate(question.periods) if each.end > question.current_point.start)
    index = next(late, None)
    return None if index is None else f"{option_name(index)} has not ended when the question is asked."


@_check("Edges give it away", hard=False, timed=True)
def cut(question: Question, facts: RecordingFacts) -> str | None:
    answer, *others = question.periods
    if facts.coincides(answer) and not any(map(facts.coincides, others)):
        return "Only the answer starts and ends where a timeline entry or a transcript line does."
    return None


@_check("No room for distractors", hard=False)
def no_room(question: Question, _: RecordingFacts) -> str | None:
    return question.caveat


@_check("Differs in its file", hard=False)
def discrepancy(question: Question, _: RecordingFacts) -> str | None:
    return question.caveat


def denies(one: str, other: str) -> bool:
    """Return whether one text is the other with a negation added."""
    differing = set(content_words(one)) ^ set(content_words(other))
    return len(differing & _NEGATIONS) == 1 and len(differing) <= 2


def describe(question: Question) -> str:
    return question.options[0] if question.contrast_set else question.text


def distinctive_text(question: Question) -> str:
    """What sets an item apart from others. Contrast sets all have one of a few questions."""
    return question.options[0] if question.contrast_set else f"{question.text} {question.options[0]}"


def duplicates(questions: Sequence[Question]) -> Iterator[Fault]:
    """Yield a fault for each item that nearly repeats an earlier one of its group."""
    questions = [each for each in questions if _applies("duplicate", each)]
    bags = [set(content_words(distinctive_text(each))) for each in questions]
    frequency = Counter(word for bag in bags for word in bag)
    by_word: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, (question, bag) in enumerate(zip(questions, bags, strict=True)):
        # Two bags this alike must share one of their rarest few words, which spares comparing all pairs.
        ranked = sorted(bag, key=lambda word: (frequency[word], word))
        rarest = ranked[: int(len(bag) * (1 - DUPLICATE_OVERLAP)) + 1]
        postings = [by_word[question.group, word] for word in rarest]
        earlier = sorted({other for posting in postings for other in posting})
        similar = (at for at in earlier if len(bag & bags[at]) > DUPLICATE_OVERLAP * len(bag | bags[at]))
        if (original := next(similar, None)) is not None:
            yield Fault(question.id, "duplicate", f"It nearly repeats “{describe(questions[original])}”")
            continue
        for posting in postings:
            posting.append(index)
