"""Which moments of a recording a model is shown as still pictures."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field

from benchside.core.times import Period

RESOLUTION, MIN_RESOLUTION, MAX_RESOLUTION = 768, 128, 1920
FPS, MIN_FPS, MAX_FPS = 2, 0.1, 10
SMALL_RESOLUTION = 480  # that of the small copy
LEAD_IN_SECONDS = 30  # what leads to a conclusion is often seen before it

_Time = TypeVar("_Time", int, float)


class Focus(BaseModel):
    """Focused sampling. Without it, frames are spaced evenly and come from the small copy."""

    model_config = ConfigDict(frozen=True)

    resolution: int = Field(RESOLUTION, ge=MIN_RESOLUTION, le=MAX_RESOLUTION)  # of the longer side, at most
    fps: float = Field(float(FPS), ge=MIN_FPS, le=MAX_FPS)  # a clip's rate, and the closest that stills come

    @property
    def is_sharp(self) -> bool:
        """Whether a provider's lowest setting would lose detail."""
        return self.resolution > SMALL_RESOLUTION

    def __str__(self) -> str:
        return f"{self.resolution} px, {self.fps:g} fps"

    @staticmethod
    def named_in(variant: str) -> bool:
        """Whether a run's variant holds a focus, as `str` writes it."""
        return " px, " in variant


def even_seconds(seconds: Sequence[int], frames: int) -> list[int]:
    total, count = len(seconds), min(frames, len(seconds))
    return [time for n, time in enumerate(seconds) if (n * count + total // 2) % total < count]


def around(shown: Period, cue: Period, frames: int, fps: float) -> tuple[float, ...]:
    """Half of the frames go to the cue, and the rest to what is shown before and after it."""
    every, inside = _ticks(shown, shown, fps), _ticks(cue, shown, fps)
    if not inside:
        return _times(spread(every, frames), shown, fps)
    outside = [*range(every.start, inside.start), *range(inside.stop, every.stop)]
    fair_share = math.ceil(frames * len(inside) / len(every))
    dense = spread(inside, max(math.ceil(frames / 2), fair_share))
    return _times([*dense, *spread(outside, frames - len(dense))], shown, fps)


def over_options(
    shown: Period,
    options: Iterable[Period],
    current_point: Period | None,
    frames: int,
    fps: float,
) -> tuple[float, ...]:
    """Every option gets as many frames, so they cannot hint at the key.

    The current point gets as many again. Without one, a third of each option's share goes to its lead-in.
    An eighth of the frames, and any that are left over, show the rest of the recording.
    """
    periods = sorted(set(options))
    windows = [_ticks(each, shown, fps) for each in periods]
    share = (frames - frames // 8) // (len(periods) + bool(current_point)) or frames // len(periods)
    lead_in = 0 if current_point else share // 3
    picked = {tick for each in windows for tick in spread(each, share - lead_in)}

    def add(period: Period, count: int) -> None:
        ticks = spread(_ticks(period, shown, fps), min(count, frames - len(picked)))
        picked.update(tick for tick in ticks if not any(tick in each for each in windows))

    if current_point:
        add(current_point, share)
    for each in periods if lead_in else ():
        add(Period(each.start - LEAD_IN_SECONDS, each.start), lead_in)
    add(shown, frames)
    return _times(picked, shown, fps)


def _ticks(period: Period, shown: Period, fps: float) -> range:
    """The numbers of the period's frames, in a recording that has `fps` of them a second."""
    return range(math.ceil(max(period.start, shown.start) * fps), math.ceil(min(period.end, shown.end) * fps))


def spread(values: Sequence[_Time], count: int) -> list[_Time]:
    count = min(count, len(values))
    return [values[(2 * n + 1) * len(values) // (2 * count)] for n in range(count)]


def _times(ticks: Iterable[int], shown: Period, fps: float) -> tuple[float, ...]:
    """A stretch too short to hold a frame gets the next one."""
    return tuple(round(tick / fps, 2) for tick in sorted(ticks) or [math.ceil(shown.start * fps)])
