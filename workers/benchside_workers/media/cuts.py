"""Clips and frames for models, cut from their view's small copy unless they are focused.

The small copy's frame n is the picture at n seconds.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from benchside.prompts.request import Video
from benchside.prompts.sampling import even_seconds
from benchside.prompts.view import View
from benchside_workers.media import ffmpeg, focused, originals, view_copies
from benchside_workers.media.atomic_files import make_once
from benchside_workers.media.encodings import H264, JPEG, JPEG_COLOURS, JPEG_END, MP4
from benchside_workers.media.ffmpeg import Output
from benchside_workers.media.frame_counts import require_frames

MJPEG_SECONDS = 300


@dataclass(frozen=True)
class Frame:
    time: float
    jpeg: bytes

    @property
    def label(self) -> str:
        return f"Frame at {self.time:g}s:"


def clip(video: Video) -> Path:
    """The original or published file, or a cached silent MP4 of the window's whole seconds."""
    if file := originals.file_of(video) or video.published:
        return file
    seconds = _frame_seconds(video)
    if video.focus:
        return focused.clip(video.media, video.focus, seconds)
    first, name, filters = seconds[0], f"{seconds[0]}-{seconds[-1] + 1}", {}
    if gaps := [(before + 1, after - 1) for before, after in pairwise(seconds) if after - before > 1]:
        left_out = "+".join(f"between(n,{start - first},{end - first})" for start, end in gaps)
        filters = {"select": {"expr": f"not({left_out})"}, "setpts": {"expr": "N/TB"}}
        name += "".join(f"-less-{start}-{end}" for start, end in gaps)

    def write(partials: Sequence[Output]) -> None:
        ffmpeg.convert(view_copies.small(video.media), partials, start=first)
        require_frames(len(seconds), partials[0].path)

    path = video.media.cuts / f"{name}.mp4"
    make_once([Output(path, {0: filters}, {**MP4, **H264, "r": 1, "frames:v": len(seconds)})], write)
    return path


def frames(video: Video, max_frames: int) -> list[Frame]:
    """A focused video's own pictures, or else up to `max_frames` even ones, at least a second apart."""
    if video.focus:
        length = math.ceil(video.end) + 1 if video.published else view_copies.length(video.media)
        return [Frame(*each) for each in focused.frames(video, video.focus, length)]
    seconds = _frame_seconds(video)
    if not video.as_frames:  # Such a request is about each of its seconds.
        seconds = list(filter(video.media.shows, seconds)) or seconds[:1]
    times = even_seconds(seconds, max_frames)
    return [Frame(float(time), _jpeg_at(video.media, time)) for time in times]


def _jpeg_at(media: View, time: int) -> bytes:
    number, index = divmod(time, MJPEG_SECONDS)
    mjpeg = _mjpeg_file(media, number * MJPEG_SECONDS)
    start, stop = _jpeg_offsets(mjpeg, mjpeg.stat().st_mtime_ns)[index]
    with mjpeg.open("rb") as file:
        file.seek(start)
        return file.read(stop - start)


def _mjpeg_file(media: View, start: int) -> Path:
    """A cached file of JPEGs end to end, one for each second."""
    count = min(MJPEG_SECONDS, view_copies.length(media) - start)

    def write(partials: Sequence[Output]) -> None:
        ffmpeg.convert(view_copies.small(media), partials, start=start)
        require_frames(count, partials[0].path.read_bytes().count(JPEG_END))

    path = media.cuts / f"{start}.mjpeg"
    make_once([Output(path, {0: JPEG_COLOURS}, {**JPEG, "r": 1, "frames:v": count})], write)
    return path


@lru_cache(maxsize=512)
def _jpeg_offsets(mjpeg: Path, _modified: int) -> list[tuple[int, int]]:
    return list(pairwise([0, *(end.end() for end in re.finditer(JPEG_END, mjpeg.read_bytes()))]))


def _frame_seconds(video: Video) -> list[int]:
    """The window's whole seconds that have a frame. If none has, the last such second before it."""
    length = view_copies.length(video.media)
    return video.seconds(length) or [math.floor(min(max(video.start, 0), length - 1))]
