"""Limits how often a file's spans may cover its lines, since each span is given the words that it covers."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from benchside.core.errors import InputError
from benchside.formats.lines import Times, TranscriptLine

MAX_TIMES_COVERED = 50
_FREE_CHARACTERS = 5_000_000


def check_overlaps(lines: Sequence[TranscriptLine], spans: Sequence[Times], name: str) -> None:
    if not lines or not spans:
        return
    starts, begun = _running_lengths([(line.start, len(line.text)) for line in lines])
    ends, ended = _running_lengths([(line.end, len(line.text)) for line in lines])
    covered = (begun[bisect_left(starts, end)] - ended[bisect_right(ends, start)] for start, end in spans)
    check_covered(sum(max(each, 0) for each in covered), begun[-1], name)


def check_covered(covered: int, length: int, name: str) -> None:
    """Both counts are of characters."""
    if covered > max(_FREE_CHARACTERS, MAX_TIMES_COVERED * length):
        raise InputError(
            f"{name} is over the limit for overlaps: its annotations cover the same words more than "
            f"{MAX_TIMES_COVERED} times. Check their times, or split the file up."
        )


def _running_lengths(timed: list[tuple[float, int]]) -> tuple[list[float], list[int]]:
    timed.sort()
    return [time for time, _ in timed], list(accumulate((length for _, length in timed), initial=0))
