"""The timeline's waveform peaks and thumbnails, made from the copies so the source is not read again."""

import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchside.core.paths import MediaFolder
from benchside.recordings.waveform import PEAKS_PER_SECOND
from benchside_workers.engine.progress import Progress
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import make_once, write_once
from benchside_workers.media.decoder import pass_progress
from benchside_workers.media.encodings import JPEG_COLOURS, letterboxed
from benchside_workers.media.ffmpeg import Filters, Output

COLUMNS, ROWS = 20, 10
THUMBNAIL = (160, 90)


def write_previews(folder: MediaFolder, duration: float, progress: Progress) -> None:
    if folder.audio.exists():
        write_once(folder.peaks, lambda partial: partial.write_bytes(_peaks(folder.audio)))
    if folder.small.exists():
        _write_thumbnails(folder, duration, progress)


def _peaks(audio: Path) -> bytes:
    """The loudest sample of each step, as one byte from 0 to 255."""
    peaks = bytearray()
    with wave.open(str(audio)) as sound:
        step = sound.getframerate() // PEAKS_PER_SECOND
        while minute := sound.readframes(sound.getframerate() * 60):
            levels = np.abs(np.frombuffer(minute, "<i2").astype(np.int32))
            loudest = np.maximum.reduceat(levels, np.arange(0, len(levels), step))
            peaks += np.minimum(loudest >> 7, 255).astype(np.uint8).tobytes()
    return bytes(peaks)


def _write_thumbnails(folder: MediaFolder, duration: float, progress: Progress) -> None:
    def write(partials: Sequence[Output]) -> None:
        # The sheet is a single frame, so only the null output shows progress.
        on_seconds = pass_progress(progress, "Making thumbnails", duration)
        ffmpeg.convert(folder.small, [*partials, ffmpeg.null_output([0])], on_seconds=on_seconds)

    filters: Filters = {
        "tpad": {"stop_mode": "clone", "stop_duration": duration},  # The sound may outlast the picture.
        "fps": {"fps": COLUMNS * ROWS / duration, "start_time": 0, "round": "up"},
        **letterboxed(*THUMBNAIL),
        "tile": {"layout": f"{COLUMNS}x{ROWS}"},
        **JPEG_COLOURS,
    }
    options = {"f": "mjpeg", "frames:v": 1, "q:v": 5, "pix_fmt": "yuvj420p"}
    make_once([Output(folder.thumbnails, {0: filters}, options)], write)
