"""Measures the timbre of segments of speech, as mel cepstra."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from benchside_workers.speech.activity import Times
from benchside_workers.speech.audio import SAMPLE_RATE, Samples
from benchside_workers.speech.diarize_segments import FRAME_SAMPLES, Floats

WINDOW, FFT_SIZE = 640, 1024
LOWEST_HZ, HIGHEST_HZ, BANDS, CEPSTRA = 60, 7600, 60, 20
QUIETEST_PERCENT = 10
ROUNDING_NOISE = 1e-6

_HERTZ = fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
_MEL_EDGES = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700
_MEL_FILTERS = np.array(
    [np.interp(_HERTZ, band, (0, 1, 0)) for band in sliding_window_view(_MEL_EDGES, 3)], np.float32
)
_TAPER = np.hanning(WINDOW).astype(np.float32)


@dataclass(frozen=True)
class Timbres:
    """For each segment, its number of frames, their mean cepstrum and their scatter about that mean."""

    frames: NDArray[np.float64]
    means: Floats
    scatters: Floats

    @classmethod
    def measure(cls, samples: Samples, times: Times) -> Self:
        windows = sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)
        frames = np.empty(len(times))
        means = np.empty((len(times), CEPSTRA), np.float32)
        scatters = np.empty((len(times), CEPSTRA, CEPSTRA), np.float32)
        for index, (first, stop) in enumerate(np.rint(times * SAMPLE_RATE).astype(int)):
            cepstra = _cepstra(windows[first + FRAME_SAMPLES // 2 : stop : FRAME_SAMPLES])
            frames[index], means[index] = len(cepstra), cepstra.mean(axis=0)
            scatters[index] = (cepstra - means[index]).T @ (cepstra - means[index])
        return cls(frames, means, scatters)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(
            np.concatenate([part.frames for part in parts]),
            np.concatenate([part.means for part in parts]),
            np.concatenate([part.scatters for part in parts]),
        )


def _cepstra(windows: Samples) -> Floats:
    """Those of all but the quietest frames, without the first coefficient, which is only loudness."""
    bands = np.square(np.abs(fft.rfft(windows * _TAPER, FFT_SIZE))) @ _MEL_FILTERS.T
    power = bands.sum(axis=1)
    bands = bands[power >= np.percentile(power, QUIETEST_PERCENT)]
    floor = ROUNDING_NOISE * (bands.mean() + ROUNDING_NOISE)
    return np.asarray(fft.dct(np.log(bands + floor), norm="ortho")[:, 1 : CEPSTRA + 1], np.float32)
