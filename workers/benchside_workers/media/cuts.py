"""Clips and frames for models, cut from the small copy, whose frame n is the picture at n seconds."""

import math
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from benchside.errors import BenchsideError
from benchside.prompts.request import Video
from benchside_workers.media import ffmpeg
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.prepare import H264, MP4
from benchside_workers.media.staging import explaining_disk_errors, make_once

JPEG = re.compile(rb"\xff\xd8.*?\xff\xd9", re.DOTALL)


@dataclass(frozen=True)
class Frame:
    time: float
    jpeg: bytes


def clip(video: Video) -> Path:
    """A silent MP4 of the window, from its first whole second. It is kept for the next caller."""
    seconds = _seconds(video)

    def write(drafts: Sequence[Output]) -> None:
        ffmpeg.convert(video.media.small, drafts, start=seconds.start)
        _expect(len(seconds), _count_frames(drafts[0].path))

    path = video.media.cuts / f"{seconds.start}-{seconds.stop}.mp4"
    make_once([Output(path, {0: {}}, {**MP4, **H264, "frames:v": len(seconds)})], write)
    return path


def frames(video: Video, most: int) -> list[Frame]:
    """Up to `most` pictures, evenly spaced across the window and at least a second apart."""
    seconds = _seconds(video)
    total, count = len(seconds), min(most, len(seconds))
    if count < 1:
        return []
    # One rule picks the times here and the frames there, since a list of hundreds is too long for a filter.
    times = [time for n, time in enumerate(seconds) if (n * count + total // 2) % total < count]
    pick: Filters = {
        "select": {"expr": f"lt(mod(n*{count}+{total // 2},{total}),{count})"},
        "setpts": {"expr": "N/TB"},
    }
    options = {"f": "mjpeg", "r": 1, "frames:v": count, "q:v": 3, "pix_fmt": "yuvj420p"}
    with explaining_disk_errors(), tempfile.TemporaryDirectory() as scratch:
        output = Output(Path(scratch, "frames"), {0: pick}, options)
        ffmpeg.convert(video.media.small, [output], start=seconds.start)
        pictures = JPEG.findall(output.path.read_bytes())
    _expect(count, len(pictures))
    return [Frame(float(time), jpeg) for time, jpeg in zip(times, pictures, strict=True)]


def _seconds(video: Video) -> range:
    """The whole seconds in the window that have a frame, or else the last such second before it."""
    small = video.media.small
    if not small.exists():
        raise BenchsideError("This recording has no picture to show: it is sound alone, or not yet prepared.")
    length = _remembered_length(small, small.stat().st_mtime_ns)
    start = max(video.start, 0)
    before = math.floor(min(start, length - 1))
    return range(math.ceil(start), math.ceil(min(video.end, length))) or range(before, before + 1)


@lru_cache(maxsize=256)
def _remembered_length(small: Path, _modified: int) -> int:
    return _count_frames(small)


def _count_frames(path: Path) -> int:
    return sum(int(stream.get("nb_frames", 0)) for stream in ffmpeg.describe(path)["streams"])


def _expect(wanted: int, made: int) -> None:
    if made != wanted:
        raise BenchsideError(
            f"Only {made} of {wanted} frames could be cut: the recording’s small copy is damaged. "
            "Add the recording again."
        )
