"""The one place that builds ffmpeg's commands and reads its output."""

import errno
import json
import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import ffmpeg

from benchside.core.errors import BenchsideError
from benchside_workers.media import process

logger = logging.getLogger(__name__)

# Only formats that hold their own media. A playlist would have ffmpeg open whatever it names.
FORMATS = "mov,matroska,mpegts,mpeg,avi,asf,flv,mxf,dv,ogg,wav,w64,aiff,caf,flac,mp3,aac,ac3,amr"
SAFE_INPUT = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)

Filters = Mapping[str, Mapping[str, object]]
"""Filters by name, in the order applied, each with its options. “@” and a label set a repeat apart."""

OnSeconds = Callable[[float], None]


class UnreadableError(BenchsideError):
    """ffmpeg refused the file. Its own message names paths, so that goes only to the log."""


@dataclass(frozen=True)
class Mixed:
    """The sum of some sound tracks, named by index and each filtered, which is then filtered itself."""

    tracks: Mapping[int, Filters]
    filters: Filters = field(default_factory=dict)


@dataclass(frozen=True)
class Output:
    """A file to write from the source's streams, named by index. Options are ffmpeg's, without the dash."""

    path: Path
    streams: Mapping[int, Filters]
    options: Mapping[str, object]
    sound: Mixed | None = None


@dataclass(frozen=True)
class InputStream:
    """One stream of a file that Benchside wrote itself, with the options that read it."""

    path: Path
    index: int
    options: Mapping[str, object]


def describe(source: Path) -> dict[str, Any]:
    """ffprobe's description of a file: its `format` and its `streams`."""
    status = source.stat()
    return _cached_description(source.absolute(), (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _cached_description(source: Path, _version: tuple[int, ...]) -> dict[str, Any]:
    return _probe(source, "-show_format", "-show_streams", "-show_data_hash", "crc32")


def frame_times(source: Path, index: int, start: float, end: float | None) -> list[float]:
    """When a stream's frames are shown, from the key frame before `start` on. Nothing is decoded."""
    zero = float(describe(source)["format"].get("start_time", 0))
    interval = "%".join(f"{zero + time:.3f}" if time and time > 0 else "" for time in (start, end))
    wanted = "-select_streams", str(index), "-read_intervals", interval, "-show_entries", "packet=pts_time"
    return [
        float(each["pts_time"]) - zero for each in _probe(source, *wanted)["packets"] if "pts_time" in each
    ]


def _probe(source: Path, *arguments: str) -> dict[str, Any]:
    safe_input = [word for option, value in SAFE_INPUT.items() for word in (f"-{option}", value)]
    command = ["ffprobe", "-v", "error", "-of", "json", *arguments, *safe_input, _url(source)]
    return dict(json.loads(_checked_stdout(process.run(command, len)).decode(errors="replace")))


def convert(
    source: Path, outputs: Sequence[Output], *, start: float = 0, on_seconds: OnSeconds | None = None
) -> float:
    """Write all outputs in one pass, reporting the seconds done as it goes. Returns their total."""
    # Browsers change the picture's size as they record, and filters started afresh would lose the clock.
    input_options = {**SAFE_INPUT, "reinit_filter:v": 0, **({"ss": start} if start else {})}
    opened = ffmpeg.input(_url(source), **input_options)
    return _run(lambda index: opened[str(index)], outputs, on_seconds)


def combine(tracks: Sequence[InputStream], outputs: Sequence[Output], on_seconds: OnSeconds) -> None:
    """Like `convert`, but from several files. Outputs name streams by their index in `tracks`."""
    streams = [
        ffmpeg.input(_url(track.path), **SAFE_INPUT | dict(track.options))[str(track.index)]
        for track in tracks
    ]
    _run(streams.__getitem__, outputs, on_seconds)


def measure_duration(source: Path, streams: Sequence[int]) -> float:
    return convert(source, [null_output(streams)])


def null_output(streams: Sequence[int]) -> Output:
    """An output that makes ffmpeg read these streams without decoding or keeping them."""
    return Output(Path(os.devnull), {index: {} for index in streams}, {"f": "null", "c": "copy"})


def _run(stream: Callable[[int], Any], outputs: Sequence[Output], on_seconds: OnSeconds | None) -> float:
    files = [output.path for output in outputs if output.path != Path(os.devnull)]

    def watch(report: bytes) -> object:
        seconds = _seconds_done(report)
        if on_seconds:
            on_seconds(seconds)
        # Moving a large MP4's index to its front takes minutes, and shows only on the disk.
        return seconds, [file.stat().st_mtime for file in files if file.exists()]

    return _seconds_done(_checked_stdout(process.run(_command(stream, outputs), watch)))


def _command(stream: Callable[[int], Any], outputs: Sequence[Output]) -> list[str]:
    nodes = [
        ffmpeg.output(
            *(_filtered(stream(index), filters) for index, filters in output.streams.items()),
            *([_mixed(stream, output.sound)] if output.sound else []),
            _url(output.path),
            map_metadata=-1,
            map_chapters=-1,
            **output.options,
        )
        for output in outputs
    ]
    program = ["ffmpeg", "-nostdin", "-y", "-v", "error", "-progress", "pipe:1"]
    return list(ffmpeg.merge_outputs(*nodes).compile(program))


def _filtered(stream: Any, filters: Filters) -> Any:
    # This puts all filters in one graph. With a graph for each output (-vf, -af), ffmpeg 9 can deadlock.
    for name, options in filters.items():
        stream = stream.filter(name.partition("@")[0], **options)
    return stream


def _mixed(stream: Callable[[int], Any], sound: Mixed) -> Any:
    tracks = [_filtered(stream(index), filters) for index, filters in sound.tracks.items()]
    mixed = ffmpeg.filter(tracks, "amix", inputs=len(tracks), normalize=0) if tracks[1:] else tracks[0]
    return _filtered(mixed, sound.filters)


def _url(path: Path) -> str:
    return f"file:{path.absolute()}"


def _seconds_done(report: bytes) -> float:
    counts = re.findall(rb"out_time_us=(\d+)\n", report[-4096:])
    return int(counts[-1]) / 1e6 if counts else 0.0


def _checked_stdout(result: CompletedProcess[bytes]) -> bytes:
    program, stderr = result.args[0], result.stderr.decode(errors="replace")
    # Some versions exit with 0 after failing to finish a file.
    for code in DISK_FULL:
        if f": {os.strerror(code)}\n" in stderr:
            raise OSError(code, os.strerror(code))
    if result.returncode == 0:
        return result.stdout
    logger.info("%s exited with %d: %s", program, result.returncode, stderr[-2000:])
    if "No such filter: 'zscale" in stderr:
        raise BenchsideError(
            "This recording is HDR, and this ffmpeg lacks the zscale filter, without which its colours would "
            "be wrong. Install one that is built with zimg, as Debian’s and Ubuntu’s are, then try again."
        )
    # ffmpeg exits with 255 after a signal that it catches.
    if result.returncode < 0 or result.returncode == 255:
        raise BenchsideError(f"{program} was stopped from outside, perhaps for lack of memory. Try again.")
    raise UnreadableError(f"{program} could not read the recording’s media. Add the recording again.")
