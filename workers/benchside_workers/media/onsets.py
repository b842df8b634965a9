"""Describes sound by how each band of pitch rises and falls, which microphones in one room agree on."""

import wave
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

FRAMES_PER_SECOND = 50
# A frame is long enough to part the harmonics of mains hum, which would otherwise beat against each other.
FRAME_SAMPLES, HOP_SAMPLES = 1024, 320
BANDS = 32
# The bins at which bands meet. They widen from 60 Hz at the bottom, and end at 5 kHz.
BAND_EDGES = np.rint(np.geomspace(8 + 50, 320 + 50, BANDS + 1) - 50).astype(int)
ROUNDING_POWER = 1e-10
# Changes in log power below this are not scaled up, so that a steady tone counts for nothing.
LEAST_CHANGE = 0.15
# A second is eventful if its level spans this many decibels, as that of hum or hiss never does.
EVENT_DECIBELS = 6.0
# Frames this far apart share no samples, so their levels are alike in a syllable but not in noise.
APART_FRAMES = 4
LEAST_CLARITY = 0.1

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Onsets:
    changes: Values  # by second, frame and band, with a variance of at most 1 in each second
    levels: Values  # by second and frame, in decibels below full scale
    clarity: Values  # by band, from nearly 0 if it holds only noise to nearly 1

    @property
    def seconds(self) -> int:
        return len(self.changes)

    @property
    def frames(self) -> Values:
        return self.changes.reshape(-1, BANDS)

    @property
    def eventful(self) -> NDArray[np.bool_]:
        """For each second, whether anything is heard in it but a steady background."""
        return np.asarray(np.ptp(self.levels, axis=1) > EVENT_DECIBELS)


def read_onsets(wav: Path) -> Onsets:
    """Of 16 kHz mono sound, in whole seconds."""
    with wave.open(str(wav)) as sound:
        rate = sound.getframerate()
        seconds = sound.getnframes() // rate
        changes = np.zeros((seconds, FRAMES_PER_SECOND, BANDS), np.float32)
        levels = np.zeros((seconds, FRAMES_PER_SECOND), np.float32)
        lasting, varying = np.zeros(BANDS, np.float32), np.full(BANDS, ROUNDING_POWER, np.float32)
        for start, end in pairwise([*range(0, seconds, 20), seconds]):
            sound.setpos(start * rate)
            length = (end - start) * rate + FRAME_SAMPLES
            samples = np.frombuffer(sound.readframes(length), "<i2")
            power = _band_power(np.pad(samples, (0, length - len(samples)), "reflect"))
            changes[start:end] = _changes(power)
            levels[start:end] = 10 * np.log10(power[1:].sum(axis=1)).reshape(-1, FRAMES_PER_SECOND)
            centred = np.log(power) - np.log(power).mean(axis=0)
            lasting += (centred[APART_FRAMES:] * centred[:-APART_FRAMES]).sum(axis=0)
            varying += np.square(centred).sum(axis=0)
    return Onsets(changes, levels, np.maximum(lasting / varying, LEAST_CLARITY))


def _band_power(samples: NDArray[np.int16]) -> Values:
    window = np.hanning(FRAME_SAMPLES)
    window *= np.sqrt(2 / FRAME_SAMPLES / np.square(window).sum()) / 32768
    frames = sliding_window_view(samples, FRAME_SAMPLES)[::HOP_SAMPLES] * window.astype(np.float32)
    power = np.square(np.abs(np.fft.rfft(frames)[:, : BAND_EDGES[-1]]))
    return np.asarray(np.add.reduceat(power, BAND_EDGES[:-1], axis=1) + ROUNDING_POWER, np.float32)


def _changes(power: Values) -> Values:
    changes = np.diff(np.log(power), axis=0).reshape(-1, FRAMES_PER_SECOND, BANDS)
    # Any two syllables begin alike in all bands at once. What tells them apart is how the bands differ.
    changes -= 0.7 * changes.mean(axis=2, keepdims=True)
    spread = np.sqrt(np.square(changes).mean(axis=1, keepdims=True))
    return np.asarray(changes / np.maximum(spread, LEAST_CHANGE))
