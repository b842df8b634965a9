"""Finds where stretches of one sound recur in another, and the straight line on which most of them lie."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from benchside_workers.media.onsets import BANDS, FRAMES_PER_SECOND, Onsets, Values

WINDOW_SECONDS = range(4, 16)
BLOCK_FRAMES = 4096
WINDOWS_AT_ONCE = 8
# Scores count standard deviations of the correlation between unrelated sounds.
CHANCE_DEVIATION = 1.6
LEAST_SCORE = 4.0
PEAKS_PER_WINDOW = 24

MAX_DRIFT = 1.5e-3
USUAL_DRIFT = 5e-4
TOLERANCE = 0.03
# How far a peak strays from the truth, through echo and as people move about.
PEAK_ERROR = 0.004

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Times = TypeVar("Times", float, Floats)


@dataclass(frozen=True)
class Peaks:
    """The window of the first sound around each time is like the second sound, `lag` seconds later."""

    time: Floats
    lag: Floats
    score: Floats
    window: int  # its length in seconds

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, chosen: Mask | NDArray[np.intp]) -> "Peaks":
        return Peaks(self.time[chosen], self.lag[chosen], self.score[chosen], self.window)

    def distance(self, line: "Line") -> Floats:
        return np.abs(self.lag - line.offset - self.time * line.drift)

    def on(self, line: "Line") -> "Peaks":
        return self[self.distance(line) <= TOLERANCE]


class Line(NamedTuple):
    """Time t of the first sound is `offset + t * (1 + drift)` of the second."""

    offset: float
    drift: float

    def at(self, time: Times) -> Times:
        return self.offset + time * (1 + self.drift)

    def inverse(self) -> "Line":
        return Line(-self.offset / (1 + self.drift), -self.drift / (1 + self.drift))


def find_peaks(first: Onsets, second: Onsets) -> Peaks:
    """Correlate every window of the first sound with the whole of the second."""
    window = int(np.clip(first.seconds // 6, WINDOW_SECONDS[0], WINDOW_SECONDS[-1]))
    size = window * FRAMES_PER_SECOND
    spectra, bands = _block_spectra(second.frames, size), _band_weights(first, second)
    starts, found = range(0, first.seconds, window), []
    for batch in range(0, len(starts), WINDOWS_AT_ONCE):
        some = starts[batch : batch + WINDOWS_AT_ONCE]
        windows = [first.changes[start : start + window].reshape(-1, BANDS) * bands for start in some]
        products = np.stack([np.fft.rfft(each, BLOCK_FRAMES, axis=0) for each in windows], 1).conj() @ spectra
        for index, start in enumerate(some):
            sums = np.fft.irfft(products[:, index].T)[:, : BLOCK_FRAMES - size].ravel()
            frames, scores = _highest(sums / _chance(size))
            middle = (start + min(start + window, first.seconds)) / 2
            found.append([np.full(len(frames), middle), frames / FRAMES_PER_SECOND - window - start, scores])
    time, lag, score = np.concatenate(found, axis=1)
    return Peaks(time, lag, score, window)


def best_line(peaks: Peaks) -> Line:
    """Each peak votes for the lines through it. The winner is then fitted to its voters."""
    steps = int(MAX_DRIFT * np.ptp(peaks.time) / TOLERANCE) + 1
    most, voters = 0.0, peaks
    for drift in sorted(np.linspace(-MAX_DRIFT, MAX_DRIFT, 2 * steps + 1), key=abs):
        offsets = peaks.lag - peaks.time * drift
        order = offsets.argsort()
        stops = offsets[order].searchsorted(offsets[order] + 1.5 * TOLERANCE)
        totals = np.cumulative_sum(peaks.score[order] - LEAST_SCORE + 1, include_initial=True)
        votes = totals[stops] - totals[:-1]
        if votes[start := votes.argmax()] > most + 1e-6:
            most, voters = votes[start], peaks[order[start : stops[start]]]
    return _fit(peaks.on(_fit(voters)) or voters)


def likely_error(peaks: Peaks, time: float) -> float:
    """The standard error of the line through these peaks, at a time that may be far from them all."""
    spread = np.square(peaks.time - peaks.time.mean()).sum() + (PEAK_ERROR / USUAL_DRIFT) ** 2
    return float(PEAK_ERROR * np.sqrt(1 / len(peaks) + (time - peaks.time.mean()) ** 2 / spread))


def scores_along(line: Line, first: Onsets, second: Onsets) -> Floats:
    """How alike the sounds are in each second of the first, when they are lined up so."""
    scores = np.zeros(first.seconds)
    for start in range(0, first.seconds, 600):
        changes = first.changes[start : start + 600] * _band_weights(first, second)
        times = start + np.arange(len(changes) * FRAMES_PER_SECOND) / FRAMES_PER_SECOND
        frames = line.at(times) * FRAMES_PER_SECOND
        for neighbour in np.floor(frames), np.floor(frames) + 1:
            weights = (1 - abs(frames - neighbour)) * (neighbour >= 0) * (neighbour < len(second.frames))
            others = second.frames.take(neighbour.astype(int), axis=0, mode="clip")
            sums = weights * np.vecdot(changes.reshape(-1, BANDS), others)
            scores[start : start + 600] += sums.reshape(-1, FRAMES_PER_SECOND).sum(axis=1)
    return scores / _chance(FRAMES_PER_SECOND)


def _band_weights(first: Onsets, second: Onsets) -> Values:
    """A band counts for as much as both sides hear clearly in it."""
    weights = first.clarity * second.clarity
    return np.asarray(weights / np.sqrt(np.square(weights).mean()))


def _chance(frames: int) -> float:
    return float(CHANCE_DEVIATION * np.sqrt(frames * BANDS))


def _block_spectra(frames: Values, overlap: int) -> NDArray[np.complex64]:
    """By frequency, band and block. The blocks overlap, and begin `overlap` frames before the sound."""
    step = BLOCK_FRAMES - overlap
    bands = (np.pad(band, (overlap, BLOCK_FRAMES)) for band in frames.T)
    spectra = np.empty((BLOCK_FRAMES // 2 + 1, BANDS, (len(frames) + overlap) // step + 1), np.complex64)
    for index, band in enumerate(bands):
        spectra[:, index] = np.fft.rfft(sliding_window_view(band, BLOCK_FRAMES)[::step]).T
    return spectra


def _highest(scores: Floats) -> tuple[Floats, Floats]:
    """The places and heights of the highest peaks. A parabola places each between two frames."""
    at = np.flatnonzero(scores[1:-1] > LEAST_SCORE) + 1
    at = at[(scores[at] > scores[at - 1]) & (scores[at] >= scores[at + 1])]
    at = at[scores[at].argsort()[-PEAKS_PER_WINDOW:]]
    before, peak, after = scores[at - 1], scores[at], scores[at + 1]
    shift = (after - before) / (2 * (2 * peak - before - after))
    return at + shift, peak + (after - before) * shift / 4


def _fit(peaks: Peaks) -> Line:
    """Least squares, drawn towards no drift where the peaks are too close together to show any."""
    weights = peaks.score / peaks.score.mean()
    time, lag = (np.average(values, weights=weights) for values in (peaks.time, peaks.lag))
    spread = weights @ np.square(peaks.time - time) + (PEAK_ERROR / USUAL_DRIFT) ** 2
    drift = weights @ ((peaks.time - time) * (peaks.lag - lag)) / spread
    return Line(float(lag - time * drift), float(drift))
