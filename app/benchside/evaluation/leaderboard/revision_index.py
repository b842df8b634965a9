"""Revisions as numbers, so that hundreds of thousands of answers can be matched to items at once."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Records = NDArray[np.void]


def numbers_of(ids: Iterable[str]) -> Numbers:
    """Take the second half of each UUID, which has 62 random bits."""
    return np.frombuffer(bytes.fromhex("".join(ids).replace("-", "")), "<u8")[1::2].copy()


class RevisionIndex:
    def __init__(self, numbers: Numbers) -> None:
        self._order = np.argsort(numbers)
        self._sorted = numbers[self._order]

    def find(self, wanted: Numbers) -> tuple[Mask, NDArray[np.intp]]:
        """Return which of these are here, and at which indexes. It is quickest if they are sorted."""
        if not len(self._sorted):
            return np.zeros(len(wanted), bool), self._order
        indexes = np.minimum(np.searchsorted(self._sorted, wanted), len(self._sorted) - 1)
        found = self._sorted[indexes] == wanted
        return found, self._order[indexes[found]]
