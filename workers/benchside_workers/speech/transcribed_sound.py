"""The sound that speech models get: the chosen tracks on the recording's clock, less what is excluded."""

import math
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.db import fetch, transaction
from benchside.db.tables import Recording, Track
from benchside.recordings import exclusions, sound
from benchside_workers.media.atomic_files import write_once
from benchside_workers.speech.audio import SAMPLE_RATE, duration, read
from benchside_workers.speech.loudness import frame_power

BLOCK_SAMPLES = 20 * SAMPLE_RATE
SPEECH_LEVEL, MAX_BACKGROUND_LEVEL = 0.1, 0.01

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Source:
    """Prepared sound, whose time t is `offset + t * (1 + drift)` on the recording's clock."""

    audio: Path
    offset: float = 0
    drift: float = 0

    @classmethod
    def of(cls, track: Track) -> "Source":
        return cls(track.folder.audio, track.offset, track.drift)

    def own_times(self, times: Floats) -> Floats:
        return (times - self.offset) / (1 + self.drift)

    def reaches(self, times: Floats) -> NDArray[np.bool_]:
        own = self.own_times(times)
        return (own >= 0) & (own < duration(self.audio))

    def samples_at(self, times: Floats) -> Floats:
        own = self.own_times(times)
        start = max(math.floor(own[0]), 0)
        samples = read(self.audio, start, max(math.ceil(own[-1]) + 1, start))
        if not len(samples):
            return np.zeros(len(times))
        between = np.interp((own - start) * SAMPLE_RATE, np.arange(len(samples)), samples)
        return np.where(self.reaches(times), between, 0)


def transcribed_sound(recording_id: str) -> Path:
    """A 16 kHz mono file. It is kept until the tracks, their places or the excluded stretches change."""
    with transaction() as db:
        recording = fetch(db, Recording, recording_id)
        tracks, excluded = sound.chosen_tracks(db, recording), exclusions.periods(db, recording_id)
    folder, seconds = MediaFolder.of(recording_id), recording.duration or 0
    path = folder.audio
    if tracks or excluded:
        basis = [(track.id, track.offset, track.drift) for track in tracks], excluded, seconds
        path = folder.mixes / f"{sha256(repr(basis).encode()).hexdigest()[:20]}.wav"
        chosen, main = (
            [Source.of(track) for track in tracks],
            Source(folder.audio) if recording.has_audio else None,
        )
        write_once(path, lambda partial: write_mix(partial, seconds, chosen, main, excluded))
    for outdated in set(folder.mixes.glob("*.wav")) - {path}:
        outdated.unlink(missing_ok=True)
    return path


def write_mix(
    path: Path, seconds: float, chosen: Sequence[Source], main: Source | None, excluded: Sequence[Period]
) -> None:
    """The main sound fills in where no chosen one reaches."""
    gains = {source: _gain(source.audio) if chosen else 1 for source in [*chosen, main] if source}
    length = round(seconds * SAMPLE_RATE)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, length, "NONE", ""))
        for start in range(0, length, BLOCK_SAMPLES):
            times = np.arange(start, min(start + BLOCK_SAMPLES, length)) / SAMPLE_RATE
            mix, unreached = np.zeros(len(times)), np.ones(len(times), bool)
            for source in chosen:
                mix += gains[source] * source.samples_at(times)
                unreached &= ~source.reaches(times)
            if main and unreached.any():
                mix[unreached] = gains[main] * main.samples_at(times)[unreached]
            for period in excluded:
                mix[slice(*times.searchsorted(period))] = 0
            file.writeframes(np.clip(np.rint(mix * 32768), -32768, 32767).astype("<i2").tobytes())


def _gain(audio: Path) -> float:
    """Bring speech to one level on all tracks, without turning an idle microphone's hiss into a roar."""
    background, speech = np.sqrt(np.percentile(frame_power(audio), [10, 99.5]))
    return float(min(SPEECH_LEVEL / speech, MAX_BACKGROUND_LEVEL / background))
