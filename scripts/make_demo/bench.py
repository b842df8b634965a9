"""The state of the bench at one moment, and the steps that change it.

Lengths are pixels of the wide shot, with y downwards. Angles are degrees clockwise.
"""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

BURETTE_X = 580
EMPTY_ML = 55.0

T = TypeVar("T")


@dataclass(frozen=True)
class Thing:
    """Something a hand can move. It is placed by its mouth or tip, and turns about that point."""

    x: float
    y: float
    angle: float = 0
    fill: float = 0
    solid: float = 0
    pink: float = 0
    flash: float = 0
    capped: bool = False


@dataclass(frozen=True)
class Hand:
    holds: str = ""
    reach: float = 0


@dataclass(frozen=True)
class Bench:
    shot: str = "wide"
    magnified: bool = False
    left: Hand = Hand()
    right: Hand = Hand()
    swirl: float = 0
    # Position in the one-second cycle of swirling and pouring; 0 at rest, so that still frames are equal.
    phase: float = 0

    grams: float = 0
    door: float = 0
    reading: float = EMPTY_ML
    tap: float = 0
    bubble: float = 1
    entries: float = 0

    source: str = ""
    lands_at: float = 0
    pouring: bool = False
    drop: float = 0

    tile: Thing = Thing(500, 487)
    jar: Thing = Thing(214, 428, capped=True)
    flask1: Thing = Thing(282, 380)
    flask2: Thing = Thing(362, 380)
    dropper: Thing = Thing(424, 462)
    indicator: Thing = Thing(424, 428)
    water: Thing = Thing(450, 384, fill=0.75)
    funnel: Thing = Thing(832, 470, 180)
    burette: Thing = Thing(BURETTE_X, 52)
    waste: Thing = Thing(696, 408)
    base: Thing = Thing(772, 376, fill=0.74, capped=True)
    spatula: Thing = Thing(196, 489)


@dataclass(frozen=True)
class Step:
    """Over `seconds`, numbers glide to their new values. Names and switches change at once."""

    seconds: float
    changes: dict[str, Any]

    def after(self, bench: Bench) -> Bench:
        values = {
            name: replace(getattr(bench, name), **value) if isinstance(value, dict) else value
            for name, value in self.changes.items()
        }
        return replace(bench, **values)


def blend(before: T, after: T, share: float) -> T:
    if before == after or isinstance(after, str | bool):
        return after
    if is_dataclass(after):
        names = [field.name for field in fields(after)]
        return type(after)(*(blend(getattr(before, name), getattr(after, name), share) for name in names))
    return before + (after - before) * share
