"""Finds where sound could be speech, because Whisper invents words for silence, tones and hum.

A trained voice detector is not used: it drops real speech that is distorted, as over a radio. This rules out
only sound that holds steady, which speech never does.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_opening, median_filter

from benchside_workers.speech.audio import SAMPLE_RATE, Samples

FRAME_SECONDS = 0.1
FRAME_SAMPLES = round(FRAME_SECONDS * SAMPLE_RATE)
# Bins are 10 Hz apart: twenty bands of 200 Hz, from 100 Hz up.
FIRST_BIN, BANDS, BAND_BINS = 10, 20, 20
BACKGROUND_FRAMES = 31
RISE_OVER_BACKGROUND = 2.5
TONE_HALF_WIDTH, TONE_LEAKAGE = 4, 1e-4
ROUNDING_NOISE = 1e-5

MARGIN_SECONDS = 1.0
# Each stretch costs Whisper a whole 30-second window, so skipping a short gap would save no time.
MIN_GAP_SECONDS = 10.0

Times = NDArray[np.float64]


def active_times(samples: Samples) -> Times:
    """The times at which some band of pitch stands above its own background for longer than a click."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME_SAMPLES))) ** 2
    floor = np.maximum(power.max(axis=1, keepdims=True) * TONE_LEAKAGE, ROUNDING_NOISE)
    # Removing the loudest pitch silences a beep, while a voice still has its other harmonics.
    from_loudest = np.arange(power.shape[1]) - power.argmax(axis=1, keepdims=True)
    power[np.abs(from_loudest) <= TONE_HALF_WIDTH] = 0
    bands = power[:, FIRST_BIN : FIRST_BIN + BANDS * BAND_BINS].reshape(-1, BANDS, BAND_BINS).sum(axis=2)
    background = median_filter(bands, size=(BACKGROUND_FRAMES, 1))
    above_background = (bands > np.maximum(background * RISE_OVER_BACKGROUND, floor)).any(axis=1)
    return (np.flatnonzero(binary_opening(above_background, np.ones(2, bool))) + 0.5) * FRAME_SECONDS


def stretches_around(times: Times) -> list[tuple[float, float]]:
    groups = np.split(times, np.flatnonzero(np.diff(times) > MIN_GAP_SECONDS) + 1)
    return [
        (max(float(group[0]) - MARGIN_SECONDS, 0), float(group[-1]) + MARGIN_SECONDS)
        for group in groups
        if len(group)
    ]


def any_between(times: Times, start: float, end: float) -> bool:
    return bool(((times > start - FRAME_SECONDS) & (times < end + FRAME_SECONDS)).any())
