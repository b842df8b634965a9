"""Clips and frames at a chosen resolution and rate, cut from the recording itself. They are cached."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.db import transaction
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.recordings.media import originals, require_original
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import write_once
from benchside_workers.media.encodings import H264, JPEG, JPEG_COLOURS, JPEG_END, MP4, tone_mapped
from benchside_workers.media.ffmpeg import Filters, OnSeconds, Output
from benchside_workers.media.probe import probe
from benchside_workers.media.streams import Stream

SEEK_SECONDS = 6  # across a longer gap between two frames, seeking is quicker than decoding


def clip(media: MediaFolder, focus: Focus, seconds: Sequence[int]) -> Path:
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
        source = video.published or _source(video.media, focus)
        convert(source, focus, period, partial, options, chosen=filters)
        if partial.read_bytes().count(JPEG_END) != len(ticks):
            raise BenchsideError("Some frames could not be cut from the recording. Add it again.")

    key = f"{video.published or ''}{focus} {list(ticks)}"
    path = video.media.cuts / f"frames-{sha256(os.fsencode(key)).hexdigest()[:20]}.mjpeg"
    write_once(path, write)
    return [jpeg + JPEG_END for jpeg in path.read_bytes().split(JPEG_END)[:-1]]


def _scaled(focus: Focus) -> Filters:
    shrink = f"min(1,{focus.resolution}/max(iw*sar,ih))"
    return {
        "scale": {"w": f"2*round(iw*sar*{shrink}/2)", "h": f"2*round(ih*{shrink}/2)", "out_range": "tv"},
        "setsar": {"r": 1},
    }


def convert(
    source: Path,
    focus: Focus,
    period: Period,
    path: Path,
    options: Mapping[str, object],
    *,
    chosen: Filters | None = None,
    drawn: Filters | None = None,
    on_seconds: OnSeconds | None = None,
) -> None:
    """Write the period's pictures. The `chosen` filters come before scaling, and the `drawn` ones last.

    Decoding starts a second early and holds the last picture, in case the period has none.
    """
    early = min(math.ceil(focus.fps), math.floor(period.start * focus.fps))
    timed: Filters = {
        "fps": {"fps": focus.fps, "start_time": 0, "round": "up", "eof_action": "pass"},
        "tpad": {"stop_mode": "clone", "stop": early + math.ceil(period.width * focus.fps)},
        "trim": {"start_frame": early},
    }
    picture = _picture(source, source.stat().st_mtime_ns)
    colours = {**tone_mapped(picture), **(JPEG_COLOURS if options["f"] == JPEG["f"] else {})}
    # After the fps filter, time is counted in frames.
    every = {**timed, **(chosen or {}), **_scaled(focus), **colours, "setpts": {"expr": "N"}, **(drawn or {})}
    output = Output(path, {picture.index: every}, options)
    ffmpeg.convert(source, [output], start=round(period.start - early / focus.fps, 6), on_seconds=on_seconds)


def _source(media: MediaFolder, focus: Focus) -> Path:
    if not focus.is_sharp and focus.fps == 1:
        return media.small
    if media.playable.exists():
        return media.playable
    with transaction() as db:
        files = originals(db, media.path.name)
    return require_original(files[0]) if files else media.small


@lru_cache(maxsize=256)
def _picture(source: Path, _modified: int) -> Stream:
    picture = probe(source, source.name).video
    assert picture
    return picture
