"""Put the screenplay on a clock: every line gets its sound, and every step its moment."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace

import numpy as np
from bench import Bench, blend
from numpy.typing import NDArray
from script import Beat
from voices import SAMPLE_RATE, Word, speak

PAUSE_AFTER_LINE = 0.35
PAUSE_AFTER_ACTIVITY = 0.6


@dataclass(frozen=True)
class Line:
    speaker: str
    start: float
    audio: NDArray[np.float32]
    words: list[Word]


@dataclass(frozen=True)
class Change:
    start: float
    seconds: float
    before: Bench
    after: Bench


@dataclass
class Performance:
    seconds: float = 0
    lines: list[Line] = field(default_factory=list)
    changes: list[Change] = field(default_factory=lambda: [Change(0, 0, Bench(), Bench())])
    activities: list[tuple[str, int, int]] = field(default_factory=list)

    def play(self, activity: str, beats: list[Beat]) -> None:
        start = int(self.seconds)
        for beat in beats:
            self.seconds = max(self._say(beat), self._move(beat))
        # Scene files count whole seconds, so activities change on one.
        self.seconds = math.ceil(self.seconds + PAUSE_AFTER_ACTIVITY)
        self.activities.append((activity, start, self.seconds))

    def bench_at(self, time: float) -> Bench:
        change = self.changes[bisect_right(self.changes, time, key=lambda change: change.start) - 1]
        bench = change.after
        if time < change.start + change.seconds:
            share = (time - change.start) / change.seconds
            bench = blend(change.before, change.after, share if bench.pouring else eased(share))
        return replace(bench, phase=round(time % 1, 3)) if bench.swirl or bench.pouring else bench

    def soundtrack(self) -> NDArray[np.float32]:
        track = np.zeros(int(self.seconds * SAMPLE_RATE), np.float32)
        for line in self.lines:
            first = round(line.start * SAMPLE_RATE)
            track[first : first + len(line.audio)] = line.audio
        return track.clip(-1, 1)

    def _say(self, beat: Beat) -> float:
        if not beat.text:
            return self.seconds
        audio, words = speak(beat.speaker, beat.text, self.seconds)
        self.lines.append(Line(beat.speaker, self.seconds, audio, words))
        return self.seconds + len(audio) / SAMPLE_RATE + PAUSE_AFTER_LINE

    def _move(self, beat: Beat) -> float:
        time = self.seconds
        for step in beat.move:
            before = self.changes[-1].after
            self.changes.append(Change(time, step.seconds, before, step.after(before)))
            time += step.seconds
        return time


def perform(screenplay: dict[str, list[Beat]]) -> Performance:
    performance = Performance()
    for activity, beats in screenplay.items():
        performance.play(activity, beats)
    return performance


def eased(share: float) -> float:
    return share * share * (3 - 2 * share)
