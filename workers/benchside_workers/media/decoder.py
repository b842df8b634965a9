"""Decodes a source file in one ffmpeg pass, and checks that the pass reached its end."""

import wave
from collections.abc import Sequence
from pathlib import Path

from benchside.core.errors import InputError
from benchside.formats import mp4
from benchside_workers.engine.progress import Progress
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import make_once
from benchside_workers.media.ffmpeg import OnSeconds, Output
from benchside_workers.media.probe import MediaInfo


def decode(source: Path, info: MediaInfo, outputs: Sequence[Output], on_seconds: OnSeconds) -> None:
    """Write the outputs in one pass, unless they exist."""
    make_once(outputs, lambda partials: run_pass(source, info, partials, on_seconds))


def run_pass(source: Path, info: MediaInfo, outputs: Sequence[Output], on_seconds: OnSeconds) -> None:
    # In MPEG-TS, ffmpeg starts the clock with the first track that it reads, so every pass reads all.
    read_all = ffmpeg.null_output([stream.index for stream in info.streams])
    try:
        ffmpeg.convert(source, [*outputs, read_all], on_seconds=on_seconds)
    except ffmpeg.UnreadableError as error:
        raise _damaged(info) from error


def pass_progress(progress: Progress, message: str, total: float, start: float = 0) -> OnSeconds:
    """Report a pass that begins `start` seconds into a recording of `total`."""
    return lambda seconds: progress(message, min((start + seconds) / total, 1.0))


def copy_duration(path: Path, info: MediaInfo) -> float:
    """`info` describes the source that the copy at `path` was made from."""
    try:
        if path.suffix != ".wav":
            return mp4.duration_of(path)
        with wave.open(str(path)) as sound:
            return float(sound.getnframes() / sound.getframerate())
    except (InputError, EOFError, wave.Error) as error:
        raise _damaged(info) from error


def require_complete(info: MediaInfo, lengths: Sequence[float]) -> None:
    """One track may really end before the other, so only the longest must match the file's length."""
    if abs(max(lengths, default=0) - info.duration) > 1.5 + 0.02 * info.duration:
        raise _damaged(info)


def _damaged(info: MediaInfo) -> InputError:
    return InputError(
        f"“{info.name}” cannot be decoded to its end: it is damaged, cut short, in an unknown codec or "
        "joined from unlike parts. Copy it again from the camera or recorder, or export it as MP4."
    )
