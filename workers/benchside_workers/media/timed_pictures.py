"""Decodes a period of a track into pictures at an even rate, on the recording's clock."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchside.core.times import Period
from benchside.prompts.sampling import Focus
from benchside.prompts.view import Camera, View
from benchside_workers.media import ffmpeg, views
from benchside_workers.media.encodings import JPEG, JPEG_COLOURS, tone_mapped
from benchside_workers.media.ffmpeg import Filters, OnSeconds, Output
from benchside_workers.media.streams import Stream


@dataclass(frozen=True)
class Source:
    """A file, where it lies on the recording's clock, and the periods of that clock that must be black."""

    path: Path
    camera: Camera | None = None
    hidden: Sequence[Period] = ()

    @classmethod
    def of(cls, view: View) -> "Source":
        return cls(views.source_of(view), view.camera, views.hidden(view))

    @property
    def picture(self) -> Stream:
        return views.picture_of(self.path)


def convert(
    source: Source,
    focus: Focus,
    period: Period,
    path: Path,
    options: Mapping[str, object],
    *,
    chosen: Filters | None = None,
    on_seconds: OnSeconds | None = None,
) -> None:
    """Write the period's pictures. The `chosen` filters come before scaling."""
    start, timed = timing(source, focus.fps, period)
    colours = {**tone_mapped(source.picture), **(JPEG_COLOURS if options["f"] == JPEG["f"] else {})}
    # After the fps filter, time is counted in frames.
    every = {**timed, **(chosen or {}), **scaled(focus.resolution), **colours, "setpts": {"expr": "N"}}
    output = Output(path, {source.picture.index: every}, options)
    ffmpeg.convert(source.path, [output], start=start, on_seconds=on_seconds)


def timing(source: Source, fps: float, period: Period) -> tuple[float, Filters]:
    """Where in the file to start decoding, and the filters that then give the period's pictures.

    Decoding starts early and holds the last picture, in case the period has none.
    """
    camera = source.camera
    early = min(math.ceil(fps * (2 if camera else 1)), math.floor(period.start * fps))
    start, moved = round(period.start - early / fps, 6), {}
    if any(each.start <= period.start and each.end == math.inf for each in source.hidden):
        start = 0  # All of it is black, and the track may have ended.
    elif camera:
        seek = round(max(camera.to_track(start), 0), 6)
        shift = camera.to_recording(seek) - start
        start, moved = seek, {"settb": {"expr": "AVTB"}, "setpts@moved": {"expr": _moved(camera, shift)}}
    return start, {
        **moved,
        "fps": {"fps": fps, "start_time": 0, "round": "up", "eof_action": "pass"},
        "tpad": {"stop_mode": "clone", "stop": early + math.ceil(period.width * fps)},
        "trim": {"start_frame": early},
        **views.blackout(source.hidden, period, fps),
    }


def _moved(camera: Camera, shift: float) -> str:
    return f"PTS*{1 + camera.drift:.9f}+({shift:.6f})/TB"


def scaled(longer_side: int) -> Filters:
    shrink = f"min(1,{longer_side}/max(iw*sar,ih))"
    return {
        "scale": {"w": f"2*round(iw*sar*{shrink}/2)", "h": f"2*round(ih*{shrink}/2)", "out_range": "tv"},
        "setsar": {"r": 1},
    }
