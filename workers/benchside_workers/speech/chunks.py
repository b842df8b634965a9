from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchside.formats.transcript import TranscriptLine
from benchside_workers.speech.audio import SAMPLE_RATE, duration, read
from benchside_workers.speech.vocabulary import VocabularyHints

MIN_SECONDS, MAX_SECONDS = 100, 140
# Whisper does badly on a very short chunk, so no cut leaves less than this at the end.
MIN_LAST_SECONDS = 10
PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class AudioChunk:
    """A stretch of a recording's prepared sound, and what to expect in it."""

    audio: Path
    start: float
    end: float
    language: str | None = None
    hints: VocabularyHints = field(default_factory=VocabularyHints)


class ChunkTranscript(NamedTuple):
    lines: list[TranscriptLine]  # on the recording's clock
    language: str | None  # None unless it was given or detected with confidence


def plan_chunks(audio: Path) -> list[tuple[float, float]]:
    """Cover the sound with stretches of about two minutes, each cut at its quietest place."""
    end = duration(audio)
    cuts = [0.0]
    while end - cuts[-1] > MAX_SECONDS + MIN_LAST_SECONDS:
        cuts.append(_quietest_time(audio, cuts[-1] + MIN_SECONDS, cuts[-1] + MAX_SECONDS))
    return list(pairwise([*cuts, end])) if end else []


def _quietest_time(audio: Path, start: float, end: float) -> float:
    from scipy.ndimage import uniform_filter1d  # Imported here to keep a worker's start quick.

    power = uniform_filter1d(np.square(read(audio, start, end)), round(PAUSE_SECONDS * SAMPLE_RATE))
    return round(start + int(power.argmin()) / SAMPLE_RATE, 2)
