"""Measures the timbre and pitch of speech, fifty times a second."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from benchside_workers.speech.audio import RATE, Samples

Floats = NDArray[np.float32]

HOP = 320
FRAME_SECONDS = HOP / RATE
WINDOW, FFT_SIZE = 512, 1024
BANDS, CEPSTRA = 48, 28
LOWEST_HZ, HIGHEST_HZ = 60, 7600


def _mel_filters() -> Floats:
    edges = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700
    hertz = fft.rfftfreq(FFT_SIZE, 1 / RATE)
    return np.array([np.interp(hertz, three, (0, 1, 0)) for three in sliding_window_view(edges, 3)], "f").T


_FILTERS = _mel_filters()
_TAPER = np.hanning(WINDOW).astype(np.float32)


def measure(samples: Samples) -> tuple[Floats, Floats]:
    """Each frame's features, and its loudness in decibels."""
    frames = sliding_window_view(np.pad(samples, (WINDOW // 2 - HOP // 2, WINDOW)), WINDOW)[::HOP]
    power = np.abs(fft.rfft(frames[: len(samples) // HOP] * _TAPER, FFT_SIZE)) ** 2
    bands = power @ _FILTERS + 1e-6
    return fft.dct(np.log(bands), norm="ortho")[:, 1 : CEPSTRA + 1], 10 * np.log10(bands.sum(axis=1))
