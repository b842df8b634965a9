"""Measures the timbre of speech, fifty times a second."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from benchside_workers.speech.activity import Times
from benchside_workers.speech.audio import SAMPLE_RATE, Samples, read

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]

HOP, WINDOW, FFT_SIZE = 320, 640, 1024
LOWEST_HZ, HIGHEST_HZ, BANDS, CEPSTRA = 60, 7600, 60, 28
FRAMES_AVERAGED = 3
ROUNDING_NOISE = 1e-6
QUIETEST_PERCENT = 15
WHITENING = 0.7
MAX_READ_SECONDS = 20

# A voice repeats itself 60 to 440 times a second, which applause, taps and fume hoods do not.
PERIODS = slice(SAMPLE_RATE // 440, SAMPLE_RATE // 60)
HARMONICS_BELOW_HZ = 1800
MIN_PERIODICITY = 0.3
VOWEL_CONTEXT_FRAMES = 21

_HERTZ = fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
_MEL_EDGES = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700
_MEL_FILTERS = np.array(
    [np.interp(_HERTZ, band, (0, 1, 0)) for band in sliding_window_view(_MEL_EDGES, 3)], np.float32
)
_HARMONICS = (_HERTZ > LOWEST_HZ) & (_HERTZ < HARMONICS_BELOW_HZ)
_TAPER = np.hanning(WINDOW).astype(np.float32)


@dataclass(frozen=True)
class VoiceFrames:
    """Instants of speech, in order. `cells` says which of the cells that were measured holds each."""

    times: Times
    cells: Integers
    timbres: Floats
    power: Floats

    def __len__(self) -> int:
        return len(self.times)

    def where(self, wanted: NDArray[np.bool_]) -> "VoiceFrames":
        return VoiceFrames(self.times[wanted], self.cells[wanted], self.timbres[wanted], self.power[wanted])


@dataclass(frozen=True)
class TimbreNormalizer:
    """Takes out what all of a recording's speech has in common, such as the microphone and the room."""

    quietest: float
    centre: Floats
    axes: Floats

    @classmethod
    def of(cls, frames: VoiceFrames) -> Self:
        quietest = float(np.percentile(frames.power, QUIETEST_PERCENT))
        timbres = frames.timbres[frames.power >= quietest]
        centre, spread = timbres.mean(axis=0), timbres.std(axis=0) + ROUNDING_NOISE
        variances, axes = np.linalg.eigh(np.cov(((timbres - centre) / spread).T))
        axes = axes / spread[:, None] / np.maximum(variances, ROUNDING_NOISE) ** (WHITENING / 2)
        return cls(quietest, centre, axes.astype(np.float32))

    def apply(self, frames: VoiceFrames) -> VoiceFrames:
        """The louder frames, with timbres of length one, so that a dot product gives similarity."""
        loud = frames.where(frames.power >= self.quietest)
        timbres = (loud.timbres - self.centre) @ self.axes
        timbres /= np.linalg.norm(timbres, axis=1, keepdims=True) + ROUNDING_NOISE
        return VoiceFrames(loud.times, loud.cells, timbres, loud.power)


def measure_frames(audio: Path, cells: Times) -> VoiceFrames:
    """The frames within these cells that have a voice in or near them."""
    parts = []
    for start, end in _read_ranges(cells):
        timbres, power, voiced = _analyse(read(audio, start, end))
        times = start + (np.arange(len(power)) + 0.5) * HOP / SAMPLE_RATE
        cell_indices = cells[:, 0].searchsorted(times, "right") - 1
        wanted = voiced & (times < cells[cell_indices, 1])
        parts.append((times[wanted], cell_indices[wanted], timbres[wanted], power[wanted]))
    return VoiceFrames(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _read_ranges(cells: Times) -> Iterator[tuple[float, float]]:
    """Stretches to read at once: they skip long pauses, and are short enough to take little memory."""
    apart = (cells[1:, 0] - cells[:-1, 1] > 1) | (np.diff(cells[:, 0] // MAX_READ_SECONDS) > 0)
    for run in np.split(cells, np.flatnonzero(apart) + 1):
        yield run[0, 0], run[-1, 1]


def _analyse(samples: Samples) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Each frame's mel cepstrum, its power, and whether a vowel is near."""
    padded = np.pad(samples, ((WINDOW - HOP) // 2, WINDOW))
    frames = sliding_window_view(padded, WINDOW)[::HOP][: len(samples) // HOP]
    spectra = np.abs(fft.rfft(frames * _TAPER, FFT_SIZE))
    bands = np.square(spectra) @ _MEL_FILTERS.T + ROUNDING_NOISE
    cepstra = fft.dct(np.log(bands), norm="ortho")[:, 1 : CEPSTRA + 1]
    autocorrelation = fft.irfft(spectra * _HARMONICS)
    periodicity = autocorrelation[:, PERIODS].max(axis=1) / (autocorrelation[:, 0] + ROUNDING_NOISE)
    smoothed = uniform_filter1d(periodicity, FRAMES_AVERAGED)
    voiced = maximum_filter1d(smoothed, VOWEL_CONTEXT_FRAMES) > MIN_PERIODICITY
    return uniform_filter1d(cepstra, FRAMES_AVERAGED, axis=0), bands.sum(axis=1), voiced
