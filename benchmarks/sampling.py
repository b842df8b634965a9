"""How many timed options hold a frame, in a 90-minute recording. The baseline is even sampling.

Run: python -m benchmarks.sampling
"""

import random
from collections.abc import Sequence
from statistics import mean

from benchside.analysis.items import STAGE2, STAGE3, RecordingFacts
from benchside.analysis.timed_options import TimedOptions
from benchside.core.times import Period
from benchside.prompts import sampling
from benchside.prompts.request import MAX_FRAMES

SECONDS, ITEMS = 5400, 1000


def timed_item(rng: random.Random) -> tuple[list[Period], Period | None]:
    """Options as Benchside draws them, and for half of the items a current point."""
    start = rng.randrange(600, SECONDS - 30)
    stage, current = rng.choice([(STAGE2, Period(start, start + 30)), (STAGE3, None)])
    timed = TimedOptions(RecordingFacts(SECONDS), stage, current, SECONDS)
    moment = rng.randrange(timed.last - 5)
    answer = timed.option_for(Period(moment, moment + 5))
    return [answer, *rng.choice(timed.pairs(answer, answer, [], rng)[0])], current


def report(name: str, items: Sequence[tuple[Sequence[Period], Sequence[float]]]) -> None:
    counts = [
        [sum(each.start <= time < each.end for time in times) for each in options] for options, times in items
    ]
    every = [count for item in counts for count in item]
    print(
        f"{name}: {mean(map(bool, every)):.1%} of options hold a frame, {mean(every):.1f} on average; "
        f"{mean(map(all, counts)):.1%} of items have one in every option"
    )


def main() -> None:
    rng, whole = random.Random(0), Period(0, SECONDS)
    items = [timed_item(rng) for _ in range(ITEMS)]
    even = sampling.even_seconds(range(SECONDS), MAX_FRAMES)
    report("baseline, even", [(options, even) for options, _ in items])
    focused = [sampling.over_options(whole, *item, MAX_FRAMES, sampling.FPS) for item in items]
    report("focused", [(options, times) for (options, _), times in zip(items, focused, strict=True)])


if __name__ == "__main__":
    main()
