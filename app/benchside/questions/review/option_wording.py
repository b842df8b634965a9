"""The desk calls an option by the digit that chooses it, and writes a time as the player does."""

import re

from benchside.core.times import Period
from benchside.core.wording import clock

_DISTRACTOR = re.compile(r"“.*”|\b([Dd])istractor (\d+)\b")
_PERIOD = re.compile(r"\b[\d.]+s-[\d.]+s\b")


def with_digits(message: str) -> str:
    """A check's “Distractor 1” is option 2, since the answer comes first. Quoted words are left alone."""

    def name(match: re.Match[str]) -> str:
        return f"{'Option' if match[1] == 'D' else 'option'} {int(match[2]) + 1}" if match[1] else match[0]

    return _DISTRACTOR.sub(name, message)


def with_clock_times(text: str) -> str:
    def spell(match: re.Match[str]) -> str:
        period = Period.parse(match[0])
        return f"{clock(period.start)} – {clock(period.end)}" if period else match[0]

    return _PERIOD.sub(spell, text)
