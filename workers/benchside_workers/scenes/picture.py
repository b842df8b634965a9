"""Lasting changes in the picture.

Each moment's past and future are reduced to their median pictures, which a passing hand does not alter.
A part of the picture has changed if the medians differ there by more than it varies anyway.
Frames wait in a file, and only a few are ever in memory.
"""

import math
import tempfile
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchside.core.times import Period
from benchside_workers.engine.progress import Progress
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.ffmpeg import Filters, Output

WIDTH, HEIGHT = 32, 18
FRAME_BYTES = WIDTH * HEIGHT * 3
BLACK = 16  # the brightest value in a black frame
WINDOW = 15  # seconds on either side. Anything under half as long leaves the median alone.
MIN_CONTRAST = 0.12  # as a part of the picture's mean brightness
MIN_SHARE = 0.05
SIMULTANEOUS_SECONDS = 2
NOISE_FACTOR = 2.5  # A steady drift separates the medians by twice the sum of their deviations.
BRIGHTNESS_OFFSET = 16  # keeps the noise of a black picture from being magnified
MAX_CUTAWAY_SECONDS = 30
VIEW_SECONDS = 7
SAME_VIEW = 0.5  # as a part of the difference that the cutaway made

Frames = NDArray[np.float32]  # by second, cell and colour


class PictureChange(NamedTuple):
    second: float
    share: float  # of the picture
    is_cutaway: bool = False  # It leaves a view that soon returns, or is that return.


def lasting_changes(
    small: Path, duration: float, progress: Progress, excluded: Sequence[Period] = ()
) -> list[PictureChange]:
    with translate_disk_errors(), tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, "frames")
        shrink: Filters = {"scale": {"w": WIDTH, "h": HEIGHT, "flags": "area"}}
        output = Output(raw, {0: shrink}, {"f": "rawvideo", "pix_fmt": "rgb24", "r": 1})
        ffmpeg.convert(small, [output], on_seconds=lambda at: progress("Reading the picture", at / duration))
        seconds = _keep_usable_frames(raw, excluded)
        shares: dict[int, float] = {}
        for index in range(WINDOW, len(seconds) - WINDOW + 1, 2):
            progress("Looking for changes in the picture", seconds[index] / duration)
            frames = _read(raw, index - WINDOW, index + WINDOW)
            at, share = _change(frames[:WINDOW], frames[WINDOW:])
            if share >= MIN_SHARE:
                shares[index + at] = max(share, shares.get(index + at, 0))
        changes = _distinct(shares)
        cutaways = _cutaways(raw, changes, len(seconds))
    return [PictureChange(seconds[index], shares[index], index in cutaways) for index in changes]


def _distinct(shares: Mapping[int, float]) -> list[int]:
    """One change is seen from several moments around it, and not always at quite the same frame."""
    nearby = range(-SIMULTANEOUS_SECONDS, SIMULTANEOUS_SECONDS + 1)
    return [
        at for at in sorted(shares) if at == max((at + by for by in nearby), key=lambda i: shares.get(i, 0))
    ]


def _keep_usable_frames(raw: Path, excluded: Sequence[Period]) -> list[int]:
    """Drop the black and the excluded frames from the file, and return the seconds of those that remain."""
    hidden = {second for start, end in excluded for second in range(math.floor(start), math.ceil(end))}
    seconds = []
    with raw.open("rb") as source, raw.open("r+b") as target:
        for second, frame in enumerate(iter(lambda: source.read(FRAME_BYTES), b"")):
            if second not in hidden and np.frombuffer(frame, np.uint8).max() > BLACK:
                target.write(frame)
                seconds.append(second)
    return seconds


def _read(raw: Path, first: int, stop: int) -> Frames:
    pixels = np.fromfile(raw, np.uint8, count=(stop - first) * FRAME_BYTES, offset=first * FRAME_BYTES)
    frames = pixels.reshape(stop - first, -1, 3).astype(np.float32) + BRIGHTNESS_OFFSET
    # Flicker and a camera's exposure alter the overall brightness, so it is divided out.
    frames /= frames.mean(axis=(1, 2), keepdims=True)
    return frames


def _cutaways(raw: Path, changes: Sequence[int], frame_count: int) -> set[int]:
    """The changes from leaving a view to coming back to it, where that takes only a short time."""
    found: set[int] = set()
    for first, leaves in enumerate(changes):
        for last in range(first + 1, bisect_right(changes, leaves + MAX_CUTAWAY_SECONDS)):
            returns = changes[last]
            old = _median(_read(raw, max(0, leaves - VIEW_SECONDS), leaves))
            between = _median(_read(raw, leaves, returns))
            new = _median(_read(raw, returns, min(frame_count, returns + VIEW_SECONDS)))
            if np.abs(new - old).mean() < SAME_VIEW * np.abs(between - old).mean():
                found.update(changes[first : last + 1])
    return found


def _change(before: Frames, after: Frames) -> tuple[int, float]:
    """The first frame of the new picture, counted from the start of `after`, and the share that changed."""
    old, new = _median(before), _median(after)
    noise = _median(np.abs(before - old)) + _median(np.abs(after - new))
    changed = (np.abs(new - old) > MIN_CONTRAST + NOISE_FACTOR * noise).any(axis=1)
    frames = np.concatenate([before, after])[:, changed]
    like_old = (np.abs(frames - new[changed]) - np.abs(frames - old[changed])).sum(axis=2).cumsum(axis=0)
    last_old = int(like_old.sum(axis=1).argmax())
    simultaneous = np.abs(like_old.argmax(axis=0) - last_old) <= SIMULTANEOUS_SECONDS
    # Under a drifting camera the parts change one after another, and so cancel out.
    share = float(simultaneous.sum() - (~simultaneous).sum()) / len(changed)
    return last_old + 1 - WINDOW, share


def _median(frames: Frames) -> Frames:
    return np.asarray(np.sort(frames, axis=0)[len(frames) // 2])
