"""Word search over a timeline, for small models that cannot search it themselves."""

import math
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from benchside.analysis.words import content_words
from benchside.core.times import Period
from benchside.prompts.context import TimedText, WriterContext

SHORTLIST_SIZE = 4
MAX_OPTION_LENGTH = 200
NEAR_TIE = 0.9  # a small model picks worse than word matching does, so it only settles near ties


def best_matches(moments: Sequence[TimedText], text: str, *, within: float = 0) -> list[TimedText]:
    """Rank distinct texts by the words they share with `text`, rare words counting most. Ties keep order.

    `within` drops those that score less than that share of the best score.
    """
    distinct = list({each.text: each for each in reversed(moments)}.values())
    frequency = Counter(word for each in distinct for word in set(content_words(each.text)))
    wanted, positions = set(content_words(text)), {each: at for at, each in enumerate(moments)}

    def match_score(moment: TimedText) -> float:
        shared = sorted(wanted.intersection(content_words(moment.text)))
        return sum(math.log(1 + len(distinct) / frequency[word]) for word in shared)

    ranked = sorted(distinct, key=lambda each: (-match_score(each), positions[each]))
    return [each for each in ranked if match_score(each) >= within * match_score(ranked[0])]


def entry_at(actions: Sequence[TimedText], proposed: Period, text: str, before: float) -> TimedText | None:
    """Of the entries that overlap `proposed` and have ended by `before`, the one that best matches `text`."""
    period = Period(proposed.start, max(proposed.end, proposed.start + 1))
    overlapping = [each for each in actions if each.period.distance(period) < 0 and each.period.end <= before]
    overlapping.sort(key=lambda each: each.period.distance(period))
    return next(iter(best_matches(overlapping, text)), None)


def lettered_shortlist(context: WriterContext, shortlist: Sequence[TimedText]) -> tuple[str, str]:
    """Return the options as lettered lines, and the letters that were used."""
    letters = ascii_uppercase[: len(shortlist)]
    texts = (context.truncate(each.text, MAX_OPTION_LENGTH) for each in shortlist)
    return "\n".join(f"{letter}) {text}" for letter, text in zip(letters, texts, strict=True)), letters
