"""Lasting changes in the picture.

Each moment's past and future are reduced to their median pictures, which a passing hand does not alter.
A part of the picture has changed if the medians differ there by more than it varies anyway.
"""

import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchside_workers.engine.progress import Progress
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.ffmpeg import Filters, Output

WIDTH, HEIGHT = 32, 18
WINDOW = 15  # seconds on either side. Anything under half as long leaves the median alone.
MIN_CONTRAST = 0.12  # as a part of the picture's mean brightness
MIN_SHARE = 0.05
SIMULTANEOUS_SECONDS = 2
NOISE_FACTOR = 2.5  # A steady drift separates the medians by twice the sum of their deviations.
BRIGHTNESS_OFFSET = 16  # keeps the noise of a black picture from being magnified

Frames = NDArray[np.float32]  # by second, cell and colour


class PictureChange(NamedTuple):
    second: int
    share: float  # of the picture


def lasting_changes(small: Path, duration: float, progress: Progress) -> list[PictureChange]:
    with translate_disk_errors(), tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, "frames")
        shrink: Filters = {"scale": {"w": WIDTH, "h": HEIGHT, "flags": "area"}}
        output = Output(raw, {0: shrink}, {"f": "rawvideo", "pix_fmt": "rgb24", "r": 1})
        ffmpeg.convert(small, [output], on_seconds=lambda at: progress("Reading the picture", at / duration))
        changes = []
        for second, before, after in _windows(raw):
            progress("Looking for changes in the picture", second / duration)
            if change := _change(second, before, after):
                changes.append(change)
    # One change is seen from several moments around it.
    return [max(same) for _, same in groupby(sorted(changes), key=lambda change: change.second)]


def _windows(raw: Path) -> Iterator[tuple[int, Frames, Frames]]:
    """Every other second with the frames before and after it. Only those are ever in memory."""
    size = WIDTH * HEIGHT * 3
    for second in range(WINDOW, raw.stat().st_size // size - WINDOW + 1, 2):
        pixels = np.fromfile(raw, np.uint8, count=2 * WINDOW * size, offset=(second - WINDOW) * size)
        frames = pixels.reshape(2 * WINDOW, -1, 3).astype(np.float32) + BRIGHTNESS_OFFSET
        # Flicker and a camera's exposure alter the overall brightness, so it is divided out.
        frames /= frames.mean(axis=(1, 2), keepdims=True)
        yield second, frames[:WINDOW], frames[WINDOW:]


def _change(second: int, before: Frames, after: Frames) -> PictureChange | None:
    old, new = _median(before), _median(after)
    noise = _median(np.abs(before - old)) + _median(np.abs(after - new))
    changed = (np.abs(new - old) > MIN_CONTRAST + NOISE_FACTOR * noise).any(axis=1)
    frames = np.concatenate([before, after])[:, changed]
    like_old = (np.abs(frames - new[changed]) - np.abs(frames - old[changed])).sum(axis=2).cumsum(axis=0)
    last_old = int(like_old.sum(axis=1).argmax())
    simultaneous = np.abs(like_old.argmax(axis=0) - last_old) <= SIMULTANEOUS_SECONDS
    # Under a drifting camera the parts change one after another, and so cancel out.
    share = float(simultaneous.sum() - (~simultaneous).sum()) / len(changed)
    return PictureChange(second - WINDOW + last_old + 1, share) if share >= MIN_SHARE else None


def _median(frames: Frames) -> Frames:
    return np.asarray(np.sort(frames, axis=0)[len(frames) // 2])
