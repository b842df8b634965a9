"""Searching a timeline by its words, which a small model cannot do for itself."""

import math
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from benchside.analysis.words import content_words
from benchside.core.times import Period
from benchside.prompts.context import TimedText, WriterContext

SHORTLIST_SIZE = 4
OPTION_ROOM = 200
NEAR_TIE = 0.9  # a small model picks worse than the words do, so it only settles near ties


def best_matches(moments: Sequence[TimedText], text: str, *, within: float = 0) -> list[TimedText]:
    """One of each wording, by how rare the words are that it shares with `text`. Ties keep their order.

    `within` is the share of the best match that the others must reach.
    """
    distinct = list({each.text: each for each in reversed(moments)}.values())
    frequency = Counter(word for each in distinct for word in set(content_words(each.text)))
    wanted, places = set(content_words(text)), {each: at for at, each in enumerate(moments)}

    def match(moment: TimedText) -> float:
        shared = sorted(wanted.intersection(content_words(moment.text)))
        return sum(math.log(1 + len(distinct) / frequency[word]) for word in shared)

    ranked = sorted(distinct, key=lambda each: (-match(each), places[each]))
    return [each for each in ranked if match(each) >= within * match(ranked[0])]


def entry_at(actions: Sequence[TimedText], proposed: Period, text: str, before: float) -> TimedText | None:
    """Of the entries that overlap `proposed` and have ended by `before`, the one that best matches `text`."""
    reach = Period(proposed.start, max(proposed.end, proposed.start + 1))
    touching = [each for each in actions if each.period.distance(reach) < 0 and each.period.end <= before]
    touching.sort(key=lambda each: each.period.distance(reach))
    return next(iter(best_matches(touching, text)), None)


def lettered_shortlist(setting: WriterContext, shortlist: Sequence[TimedText]) -> tuple[str, str]:
    """The options as lines, and their letters."""
    letters = ascii_uppercase[: len(shortlist)]
    texts = (setting.opening(each.text, OPTION_ROOM) for each in shortlist)
    return "\n".join(f"{letter}) {text}" for letter, text in zip(letters, texts, strict=True)), letters
