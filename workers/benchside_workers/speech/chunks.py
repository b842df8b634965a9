from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchside.formats.transcript import TranscriptLine
from benchside_workers.speech.audio import SAMPLE_RATE, duration, read
from benchside_workers.speech.vocabulary import VocabularyHints

SHORTEST, LONGEST = 100, 140
# No cut leaves less than this for the last stretch: Whisper does badly on a scrap.
SHORTEST_LAST = 10
PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class AudioChunk:
    """A stretch of a recording's prepared sound, and what to expect in it."""

    audio: Path
    start: float
    end: float
    language: str | None = None
    priming: VocabularyHints = field(default_factory=VocabularyHints)


class ChunkTranscript(NamedTuple):
    lines: list[TranscriptLine]  # on the recording's clock
    language: str | None  # where it was given, or plain


def plan_chunks(audio: Path) -> list[tuple[float, float]]:
    """Cover the sound with stretches of about two minutes, each cut at its quietest place."""
    end = duration(audio)
    cuts = [0.0]
    while end - cuts[-1] > LONGEST + SHORTEST_LAST:
        cuts.append(_quietest(audio, cuts[-1] + SHORTEST, cuts[-1] + LONGEST))
    return list(pairwise([*cuts, end])) if end else []


def _quietest(audio: Path, start: float, end: float) -> float:
    from scipy.ndimage import uniform_filter1d  # here, or every worker would wait for it

    power = uniform_filter1d(np.square(read(audio, start, end)), round(PAUSE_SECONDS * SAMPLE_RATE))
    return round(start + int(power.argmin()) / SAMPLE_RATE, 2)
