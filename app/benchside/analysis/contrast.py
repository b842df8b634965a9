"""Contrast sets: three clips share one question and three options, and each option is right for one clip.

A model that sees no video is given the same text three times, so it can expect exactly one in three.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchside.analysis.items import Question
from benchside.analysis.options import all_differ
from benchside.core.times import Period

SET_SIZE = 3
MAX_POOL = 24  # how many clips are grouped at a time
MAX_ANSWER_SIMILARITY = 0.6  # answers that are more alike than this may be true of each other's clips
MAX_LENGTH_RATIO = 2.5

Similarities = NDArray[np.float32]


class SetKind(StrEnum):
    REASON = "reason"
    EXPECTATION = "expectation"
    JUDGEMENT = "judgement"


QUESTIONS = {
    SetKind.REASON: "Why does the person act as they do in the middle of this clip?",
    SetKind.EXPECTATION: "What does the person expect to come of what they do in the middle of this clip?",
    SetKind.JUDGEMENT: "What does the person conclude from what they see in the middle of this clip?",
}
_STATEMENT = re.compile(r"(the|its?|they|their|there|this|that|these|some|no|nothing|all)\b", re.IGNORECASE)
_EXPECTATION = re.compile(r"\b(will|won.t|going to)\b", re.IGNORECASE)


class ClipAnswer(NamedTuple):
    """A stage1 item that could join a set."""

    clip: Period
    act: str  # what can be seen in the clip, or else the item's own question
    answer: str


class ProposedSet(NamedTuple):
    kind: SetKind
    options: dict[int, str]  # by the clip's index in its pool


def pools(count: int) -> list[range]:
    """Split this many clips into the fewest runs of nearly equal length that can each be grouped at once."""
    number = -(-count // MAX_POOL)
    return [range(count * each // number, count * (each + 1) // number) for each in range(number)]


def overlap(clips: Iterable[Period]) -> bool:
    return any(one.distance(other) < 0 for one, other in combinations(clips, 2))


def valid_sets(proposed: Iterable[ProposedSet], pool: Sequence[ClipAnswer]) -> list[ProposedSet]:
    """Keep each set of three separate clips with different options, unless an earlier set took a clip."""
    free, kept = set(range(len(pool))), []
    for each in proposed:
        if len(each.options) != SET_SIZE or not free.issuperset(each.options):
            continue
        if all_differ([*each.options.values()]) and not overlap(pool[index].clip for index in each.options):
            free.difference_update(each.options)
            kept.append(each)
    return kept


def nearest_sets(pool: Sequence[ClipAnswer], acts: Similarities, answers: Similarities) -> list[ProposedSet]:
    """Group without a language model: like acts go together, as long as their answers differ in meaning."""
    kinds = [kind_of(each.answer) for each in pool]

    def can_pair(one: int, other: int) -> bool:
        shorter, longer = sorted((len(pool[one].answer), len(pool[other].answer)))
        alike_in_form = kinds[one] == kinds[other] and longer <= MAX_LENGTH_RATIO * shorter
        return alike_in_form and bool(answers[one, other] <= MAX_ANSWER_SIMILARITY)

    pairs = {pair: float(acts[pair]) for pair in combinations(range(len(pool)), 2) if can_pair(*pair)}
    trios = [
        trio
        for trio in combinations(range(len(pool)), SET_SIZE)
        if all(pair in pairs for pair in combinations(trio, 2))
    ]
    trios.sort(key=lambda trio: -sum(pairs[pair] for pair in combinations(trio, 2)))
    proposed = (ProposedSet(kinds[trio[0]], {index: pool[index].answer for index in trio}) for trio in trios)
    return valid_sets(proposed, pool)


def kind_of(answer: str) -> SetKind:
    """Tell an answer's kind from its English wording. In other languages, all answers count as reasons."""
    if not _STATEMENT.match(answer):
        return SetKind.REASON
    return SetKind.EXPECTATION if _EXPECTATION.search(answer) else SetKind.JUDGEMENT


def broken_sets(questions: Iterable[Question]) -> set[str]:
    """Return the ids of the items whose set is not balanced among these questions."""
    sets = defaultdict(list)
    for each in questions:
        if each.contrast_set:
            sets[each.recording, each.contrast_set].append(each)
    return {each.id for members in sets.values() if not _is_balanced(members) for each in members}


def _is_balanced(members: Sequence[Question]) -> bool:
    answers = sorted(each.options[0] for each in members)
    alike = all((each.text, sorted(each.options)) == (members[0].text, answers) for each in members)
    return alike and len(set(answers)) == SET_SIZE
