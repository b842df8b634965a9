"""Reads a recording's prepared sound, a stretch at a time."""

import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchside.core.errors import BenchsideError

SAMPLE_RATE = 16000
Samples = NDArray[np.float32]


def duration(audio: Path) -> float:
    with _open_wav(audio) as file:
        return file.getnframes() / SAMPLE_RATE


def read(audio: Path, start: float, end: float) -> Samples:
    """The samples between two times, from -1 to 1. What lies past the end is left out."""
    with _open_wav(audio) as file:
        first, stop = (round(min(time * SAMPLE_RATE, file.getnframes())) for time in (start, end))
        file.setpos(first)
        levels = np.frombuffer(file.readframes(stop - first), np.int16)
    return np.divide(levels, 32768, dtype=np.float32)


@contextmanager
def _open_wav(audio: Path) -> Iterator[wave.Wave_read]:
    try:
        with wave.open(str(audio)) as file:
            if (file.getnchannels(), file.getsampwidth(), file.getframerate()) != (1, 2, SAMPLE_RATE):
                raise wave.Error("not 16 kHz mono 16-bit sound")
            yield file
    except (OSError, EOFError, wave.Error) as error:
        raise BenchsideError(
            "The recording’s prepared sound is missing or damaged. Add the recording again."
        ) from error
