"""Clips and frames at a chosen resolution and rate, cut from the recording itself. They are cached."""

import math
import os
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.core.times import Period
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside_workers.media import view_copies
from benchside_workers.media.atomic_files import write_once
from benchside_workers.media.encodings import H264, JPEG, JPEG_END, MP4
from benchside_workers.media.ffmpeg import Filters
from benchside_workers.media.timed_pictures import Source, convert

SEEK_SECONDS = 6  # across a longer gap between two frames, seeking is quicker than decoding


def clip(media: View, focus: Focus, seconds: Sequence[int]) -> Path:
    """A silent MP4 of these whole seconds."""
    first, length = seconds[0], len(seconds)
    path = media.cuts / f"{first}-{first + length}-{focus.resolution}px-{focus.fps:g}fps.mp4"
    options = {**MP4, **H264, "r": focus.fps, "frames:v": math.ceil(length * focus.fps)}
    period = Period(first, first + length)
    write_once(path, lambda partial: convert(_source(media, focus), focus, period, partial, options))
    return path


def frames(video: Video, focus: Focus, length: int) -> list[tuple[float, bytes]]:
    """Each of the video's times with its JPEG. A picture of `length` seconds may end before its sound."""
    last = math.floor((length - 1) * focus.fps)
    ticks = sorted({min(round(time * focus.fps), last) for time in video.times})
    jpegs = (jpeg for run in _runs(ticks, focus) for jpeg in _jpegs(video, focus, run))
    return [(round(tick / focus.fps, 2), jpeg) for tick, jpeg in zip(ticks, jpegs, strict=True)]


def _runs(ticks: Sequence[int], focus: Focus) -> Iterator[Sequence[int]]:
    """Group the frames that one pass of ffmpeg can cut. It parses only so long a list."""
    start = 0
    for end in range(1, len(ticks) + 1):
        if end in (len(ticks), start + 64) or ticks[end] - ticks[end - 1] > SEEK_SECONDS * focus.fps:
            yield ticks[start:end]
            start = end


def _jpegs(video: Video, focus: Focus, ticks: Sequence[int]) -> list[bytes]:
    def write(partial: Path) -> None:
        filters: Filters = {"select": {"expr": "+".join(f"eq(n,{tick - ticks[0]})" for tick in ticks)}}
        options = {**JPEG, "r": focus.fps, "frames:v": len(ticks)}
        period = Period(ticks[0] / focus.fps, (ticks[-1] + 1) / focus.fps)
        source = Source(video.published) if video.published else _source(video.media, focus)
        convert(source, focus, period, partial, options, chosen=filters)
        if partial.read_bytes().count(JPEG_END) != len(ticks):
            raise BenchsideError("Some frames could not be cut from the recording. Add it again.")

    key = f"{video.published or ''}{focus} {list(ticks)}"
    path = video.media.cuts / f"frames-{sha256(os.fsencode(key)).hexdigest()[:20]}.mjpeg"
    write_once(path, write)
    return [jpeg + JPEG_END for jpeg in path.read_bytes().split(JPEG_END)[:-1]]


def _source(view: View, focus: Focus) -> Source:
    return Source(view_copies.small(view)) if not focus.is_sharp and focus.fps == 1 else Source.of(view)
