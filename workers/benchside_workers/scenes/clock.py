from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter

from benchside.core.times import Period


class IncludedClock:
    """Time as it would run if the excluded stretches, which are in order and apart, were cut out."""

    def __init__(self, excluded: Sequence[Period]) -> None:
        self._excluded = excluded
        self._removed = [0.0, *accumulate(period.width for period in excluded)]
        self._cuts = [
            period.start - removed for period, removed in zip(excluded, self._removed, strict=False)
        ]

    def excludes(self, second: float) -> bool:
        begun = bisect(self._excluded, second, key=attrgetter("start"))
        return begun > 0 and second < self._excluded[begun - 1].end

    def included(self, second: float) -> float:
        begun = bisect(self._excluded, second, key=attrgetter("start"))
        return self._cuts[begun - 1] if self.excludes(second) else second - self._removed[begun]

    def recorded(self, second: float) -> float:
        """The moment of a cut becomes the end of its stretch."""
        return second + self._removed[bisect(self._cuts, second)]
