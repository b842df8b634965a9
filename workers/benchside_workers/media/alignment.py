"""Places a track on a recording's clock by its sound, or says why that cannot be done."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchside.core.wording import clock
from benchside_workers.media.correlation import (
    TOLERANCE,
    Floats,
    Line,
    Mask,
    Peaks,
    best_line,
    find_peaks,
    likely_error,
    scores_along,
)
from benchside_workers.media.onsets import Onsets, read_onsets

Verdict = Literal["matched", "doubtful", "unrelated", "silent"]

MAX_ERROR = 0.04
MIN_SECONDS = 10
SILENT_DECIBELS, HISS_DECIBELS = -60, -45
# A score that chance does not reach.
SURE_SCORE = 8.0
# A phrase or a beep can be the same on two days, so a match must hold without its best few seconds.
PHRASE_SECONDS = 4
SURE_SCORE_WITHOUT_PHRASE = 5.0
# Another offset is as good if it has this share of the score where both apply, and this share of the whole.
RIVAL_LIKENESS, RIVAL_EXTENT = 0.85, 0.3
MAX_UNMATCHED_SHARE = 0.3


@dataclass(frozen=True)
class Alignment:
    """The track's time t is `offset + t * (1 + drift)` in the reference. In doubt, that is the best guess."""

    offset: float
    drift: float
    verdict: Verdict
    message: str


def align(reference_wav: Path, track_wav: Path) -> Alignment:
    """Both are 16 kHz mono sound. A file that does not exist counts as silence."""
    names = {"The track": track_wav, "The recording": reference_wav}
    for name, wav in names.items():
        if not wav.exists():
            return Alignment(0, 0, "silent", f"{name} has no sound, so the two cannot be lined up by it.")
    track, reference = sounds = [read_onsets(wav) for wav in names.values()]
    shortest = min(track.seconds, reference.seconds)
    if shortest and (alignment := _align(reference, track)):
        return alignment
    for name, sound in zip(names, sounds, strict=True):
        if _is_silent(sound):
            return Alignment(0, 0, "silent", f"{name} is silent, so the two cannot be lined up by sound.")
    if shortest < MIN_SECONDS:
        return Alignment(0, 0, "doubtful", "There is too little sound to line the track up by.")
    return Alignment(0, 0, "unrelated", "The track’s sound matches nothing in the recording.")


def _is_silent(sound: Onsets) -> bool:
    # A click, as when a recorder is switched on, does not make a track audible.
    audible = np.median(sound.levels, axis=1) > np.where(sound.eventful, SILENT_DECIBELS, HISS_DECIBELS)
    return bool(audible.sum() < min(2, sound.seconds))


def _align(reference: Onsets, track: Onsets) -> Alignment | None:
    swapped = track.seconds > reference.seconds
    short, long = (reference, track) if swapped else (track, reference)
    if not (peaks := find_peaks(short, long)):
        return None
    match = _Match.best(peaks, short, long)
    if not match.is_sure and not match.is_brief:
        return None
    line = match.line.inverse() if swapped else match.line
    if doubt := _doubt(match, peaks, to_recording=Line(0, 0) if swapped else line):
        return Alignment(*line, "doubtful", doubt)
    return Alignment(*line, "matched", "The track was lined up by its sound.")


@dataclass(frozen=True)
class _Match:
    """One way to line two sounds up, and the evidence for it. Times are those of the shorter sound."""

    short: Onsets
    long: Onsets
    line: Line
    peaks: Peaks
    scores: Floats  # for each second

    @classmethod
    def best(cls, peaks: Peaks, short: Onsets, long: Onsets) -> "_Match":
        line = best_line(peaks)
        return cls(short, long, line, peaks.on(line), scores_along(line, short, long))

    @property
    def middles(self) -> Floats:
        return np.arange(0.5, self.short.seconds, dtype=np.float64)

    @property
    def overlap(self) -> Mask:
        times = self.line.at(self.middles)
        return (times > 0) & (times < self.long.seconds)

    @property
    def eventful(self) -> Mask:
        """The seconds in which something is heard on both sides."""
        in_long = self.long.eventful.take(self.line.at(self.middles).astype(int), mode="clip")
        return np.asarray(self.overlap & self.short.eventful & in_long)

    @property
    def matched(self) -> Mask:
        """The seconds of the windows that peak on the line."""
        windows = self.middles // self.peaks.window
        return np.isin(windows, self.peaks.time // self.peaks.window) & self.overlap

    @property
    def span(self) -> tuple[float, float]:
        """From where the sounds begin to be alike until they cease to be."""
        above_chance = np.cumulative_sum(
            self.scores - self.scores[self.matched].mean() / 4, include_initial=True
        )
        first, last = np.flatnonzero(self.matched)[[0, -1]]
        window = self.peaks.window
        start = first + above_chance[first : first + window].argmin()
        earliest_end = max(last + 1 - window, start)
        return float(start), float(earliest_end + above_chance[earliest_end : last + 2].argmax())

    @property
    def is_sure(self) -> bool:
        scores = np.sort(self.scores[self.matched])
        return self._beats_chance and _combined(scores[:-PHRASE_SECONDS]) > SURE_SCORE_WITHOUT_PHRASE

    @property
    def is_brief(self) -> bool:
        """Whether the sounds are alike for a moment, and there is little else to compare."""
        return self._beats_chance and self.eventful.sum() < MIN_SECONDS

    @property
    def _beats_chance(self) -> bool:
        return _combined(self.scores[self.matched]) > SURE_SCORE


def _combined(scores: Floats) -> float:
    return float(scores.sum() / np.sqrt(max(len(scores), 1)))


def _doubt(match: _Match, peaks: Peaks, to_recording: Line) -> str | None:
    if rival := _rival(match, peaks):
        apart = np.abs(rival.line.at(match.middles) - match.line.at(match.middles)).max()
        return f"The track fits as well in another place, {apart:.1f} s away, as when a sound repeats."
    if not match.is_sure or match.overlap.sum() < MIN_SECONDS:
        return "The track and the recording share only a few seconds of sound, too few to be sure of."
    if (jump := _jump(match, peaks)) is not None:
        return (
            f"The track or the recording pauses or jumps near {clock(max(to_recording.at(jump), 0))}, "
            "so no one offset fits the whole track."
        )
    start, end = match.span
    stretch = f"from {clock(max(to_recording.at(start), 0))} to {clock(to_recording.at(end))}"
    beyond = (match.middles < start) | (match.middles > end)
    if (match.eventful & beyond).sum() > max(MAX_UNMATCHED_SHARE * match.eventful.sum(), PHRASE_SECONDS):
        return f"The sound matches only {stretch}, and differs elsewhere."
    if 2 * max(likely_error(match.peaks, time) for time in match.middles[match.overlap][[0, -1]]) > MAX_ERROR:
        return f"The sound matches only {stretch}, too short a time to tell how the clocks drift apart."
    return None


def _rival(match: _Match, peaks: Peaks) -> _Match | None:
    """Another line that fits as well."""
    if not (others := peaks[peaks.distance(match.line) > 3 * TOLERANCE]):
        return None
    rival = _Match.best(others, match.short, match.long)
    both = match.overlap & rival.overlap
    least = max(RIVAL_LIKENESS * match.scores[both].sum(), RIVAL_EXTENT * match.scores.sum())
    return rival if rival.scores.sum() > least else None


def _jump(match: _Match, peaks: Peaks) -> float | None:
    """A time at which the sounds leave the line, and go on together on another."""
    start, end = match.span
    others = peaks[peaks.distance(match.line) > TOLERANCE]
    slack = peaks.window / 2
    before = (others.time < start + slack) & (others.time + others.lag < match.line.at(start) + slack)
    after = (others.time > end - slack) & (others.time + others.lag > match.line.at(end) - slack)
    for time, side, beyond in (start, before, match.middles < start), (end, after, match.middles > end):
        if side.any():
            other = _Match.best(others[side], match.short, match.long)
            scores = other.scores[beyond & other.matched]
            if _combined(scores) > SURE_SCORE and (other.is_sure or len(scores) <= PHRASE_SECONDS):
                return time
    return _wander(match, peaks)


def _wander(match: _Match, peaks: Peaks) -> float | None:
    """A time at which window after window peaks beside the line, as when a recorder drops samples."""
    near = peaks[(peaks.distance(match.line) < 2) & (peaks.score > SURE_SCORE)]
    near = near[np.lexsort((-near.score, near.time))]
    best = near[np.unique(near.time, return_index=True)[1]]
    if len(best) < 3:
        return None
    astray = sliding_window_view(best.distance(match.line) > TOLERANCE, 3).all(axis=1)
    return float(best.time[astray.argmax()]) if astray.any() else None
