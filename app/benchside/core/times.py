import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchside.core.text import normal_form

MAX_HOURS = 1000
_MAX_TEXT_LENGTH = 40

# “1,234” could be either of two numbers, so it is not read. “0,234” and “1234,567” can be only one.
_NUMBER = re.compile(r"(\d*\.\d+|\d+\.?|(?![1-9]\d{0,2},\d{3}\b)\d+,\d+)(e[-+]?\d+)?(?= ?s?$)", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_SECONDS = r"\s*(\d{1,9}(?:\.\d{1,9})?)\s*s?\s*"
_PERIOD = re.compile(rf"{_SECONDS}[-–—]{_SECONDS}(?<=s)\s*", re.IGNORECASE)


def parse_seconds(value: object) -> float | None:
    """Read `83.5`, `"83.5"`, `"1:23.5"` or `"0:01:23,500"`. None if it is no time within `MAX_HOURS`."""
    seconds = _parse_text(normal_form("NFKC", value).strip()) if isinstance(value, str) else value
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        return None
    return float(seconds) if 0 <= seconds <= MAX_HOURS * 3600 else None


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def format_timestamp(seconds: float, decimal_mark: str = ".") -> str:
    """Write a time as subtitles do: `00:01:23.500`."""
    whole, thousandths = divmod(milliseconds(seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{thousandths:03}"


def parse_number(text: str) -> float | None:
    number = _NUMBER.match(text) if len(text) <= _MAX_TEXT_LENGTH else None
    return float(number[0].replace(",", ".")) if number else None


def _parse_text(text: str) -> float | None:
    if (number := parse_number(text)) is not None or len(text) > _MAX_TEXT_LENGTH:
        return number
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(hours * 3600 + minutes * 60 + seconds, 6)
    return None


class Period(NamedTuple):
    start: float
    end: float

    @classmethod
    def parse(cls, text: str | None) -> "Period | None":
        """Read `140s-212s`."""
        match = _PERIOD.fullmatch(text or "")
        return cls(float(match[1]), float(match[2])) if match else None

    @property
    def width(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def in_whole_seconds(self) -> "Period":
        """Round both ends, keeping the period at least one second wide."""
        return Period(round(self.start), max(round(self.end), round(self.start) + 1))

    def distance(self, other: "Period") -> float:
        """The gap between the two periods. If they overlap, it is the overlap's length, negated."""
        return max(self.start, other.start) - min(self.end, other.end)

    def __str__(self) -> str:
        return f"{self.start:.0f}s-{self.end:.0f}s"


def merged(periods: Iterable[Period]) -> list[Period]:
    """The periods in order, with those that overlap or meet joined."""
    joined: list[Period] = []
    for each in sorted(periods):
        if joined and each.start <= joined[-1].end:
            joined[-1] = Period(joined[-1].start, max(joined[-1].end, each.end))
        else:
            joined.append(each)
    return joined


def first_overlap(periods: Iterable[Period], start: float, end: float) -> Period | None:
    """To meet a period's edge is not to overlap it, but a single moment within it does."""
    return next(
        (each for each in periods if start < each.end and (each.start < end or each.start <= start)), None
    )


def clear_part(period: Period, moment: float, excluded: Sequence[Period]) -> Period:
    """Cut `period` at the nearest excluded stretch on each side of `moment`, which lies in none."""
    start = max([period.start, *(each.end for each in excluded if each.end <= moment)])
    return Period(start, min([period.end, *(each.start for each in excluded if each.start >= moment)]))
