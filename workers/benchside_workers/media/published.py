"""The videos of a data set. They hold the pictures that focused sampling shows a model by default.

The recording is decoded once, to a lossless copy of only those pictures. The videos are encoded from that, a
few at a time, because each open encoder takes memory.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from benchside.core.times import Period
from benchside.prompts.sampling import FPS, Focus
from benchside_workers.media import ffmpeg, focused
from benchside_workers.media.encodings import H264, MP4
from benchside_workers.media.ffmpeg import Filters, OnSeconds, Output
from benchside_workers.media.timed_pictures import Source, convert

LOSSLESS = {"f": "matroska", "c:v": "ffvhuff", "pred": "plane", "pix_fmt": "yuv420p"}
ENCODERS_AT_ONCE = 8
DECODING_SHARE = 0.7  # of the work, roughly, for a camera's 1080p
SCRATCH_PREFIX = ".scratch-"

Videos = Mapping[Path, Period]
"""Each file to write, with its whole seconds on the recording's clock."""


def write(source: Source, length: int, videos: Videos, on_share: Callable[[float], None]) -> None:
    """Write the videos into their one folder, each whole or not at all. Only one caller may work there.

    `length` is that of the source's picture, in seconds. A video that lasts longer holds the last picture.
    """
    folder = next(iter(videos)).parent
    for abandoned in folder.glob(f"{SCRATCH_PREFIX}*"):
        rmtree(abandoned)
    total, done = seconds_to_decode(videos), 0.0

    def report(work: float, width: float, seconds: float) -> None:
        on_share((done + work * min(seconds / width, 1)) / total)

    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder, ignore_cleanup_errors=True) as scratch:
        lossless = Path(scratch, "lossless.mkv")
        for group in _neighbours(videos):
            extent = _extent(group)
            decoded = Period(min(extent.start, length - 1), extent.end)
            work = extent.width * DECODING_SHARE
            _decode(source, decoded, lossless, partial(report, work, decoded.width))
            done += work
            for batch in _batches(group):
                work = extent.width * (1 - DECODING_SHARE) * _seconds(batch) / _seconds(group)
                longest = max(period.width for period in batch.values())
                _encode(lossless, decoded.start, batch, partial(report, work, longest))
                done += work


def seconds_to_decode(videos: Videos) -> float:
    return sum(_extent(group).width for group in _neighbours(videos))


def _neighbours(videos: Videos) -> Iterator[Videos]:
    """Group the videos, in order of time, so that what lies far from all of them is not decoded."""
    group: dict[Path, Period] = {}
    end = 0.0
    for path, period in sorted(videos.items(), key=lambda each: each[1]):
        if group and period.start - end > focused.SEEK_SECONDS:
            yield group
            group = {}
        group[path], end = period, max(end, period.end)
    if group:
        yield group


def _batches(videos: Videos) -> Iterator[Videos]:
    entries = list(videos.items())
    return (dict(entries[at : at + ENCODERS_AT_ONCE]) for at in range(0, len(entries), ENCODERS_AT_ONCE))


def _extent(videos: Videos) -> Period:
    return Period(min(each.start for each in videos.values()), max(each.end for each in videos.values()))


def _seconds(videos: Videos) -> float:
    return sum(each.width for each in videos.values())


def _frame(seconds: float) -> int:
    """The number of the first frame at or after this time."""
    return math.ceil(seconds * FPS)


def _decode(source: Source, period: Period, path: Path, on_seconds: OnSeconds) -> None:
    options = {**LOSSLESS, "r": FPS, "frames:v": _frame(period.width)}
    convert(source, Focus(), period, path, options, on_seconds=on_seconds)


def _encode(lossless: Path, begins_at: float, videos: Videos, on_seconds: OnSeconds) -> None:
    start, outputs = _extent(videos).start, []
    for path, period in videos.items():
        filters: Filters = {
            "trim": {"start_frame": _frame(period.start - start), "end_frame": _frame(period.end - start)},
            "setpts": {"expr": "PTS-STARTPTS"},
        }
        options = {**MP4, **H264, "r": FPS, "frames:v": _frame(period.width)}
        outputs.append(Output(lossless.with_name(path.name), {0: filters}, options))
    ffmpeg.convert(lossless, outputs, start=start - begins_at, on_seconds=on_seconds)
    for output, path in zip(outputs, videos, strict=True):
        output.path.replace(path)
