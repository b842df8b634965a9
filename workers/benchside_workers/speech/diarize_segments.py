"""Cuts speech into short segments of one voice each, with pyannote's segmentation model.

The model hears ten seconds at a time and numbers the speakers afresh in each window. So it cannot say whose
a segment is, only whether two segments that share a window sound like one person or two.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy import sparse
from scipy.signal import find_peaks

from benchside.core.errors import BenchsideError
from benchside_workers.checkpoints.cache import downloaded_files
from benchside_workers.engine.progress import Progress
from benchside_workers.speech.activity import Times
from benchside_workers.speech.audio import SAMPLE_RATE, Samples

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]

WEIGHTS = "onnx/model.onnx"
WINDOW_SAMPLES, WINDOW_FRAMES = 10 * SAMPLE_RATE, 589
FRAME_SAMPLES, FIRST_FRAME_SAMPLE = 270, 360
# The model's classes: nobody, each of three speakers alone, and each pair of them.
NOBODY, ALONE, TOGETHER = 0, slice(1, 4), slice(4, 7)

WINDOWS_PER_FRAME, WINDOWS_AT_ONCE = 4, 4
SEGMENT_FRAMES = 50
CHANGE_REACH_FRAMES, MIN_CHANGE_PROBABILITY = 6, 0.2


@dataclass(frozen=True)
class Segments:
    """Each row of `times` is a start and an end, and `overlaps` are where two people speak at once.

    `same` and `different` weigh, for each pair of segments, the evidence that they are one voice or two. They
    add up to about 1 for two whole segments side by side, and fall to 0 at ten seconds apart.
    """

    times: Times
    overlaps: Times
    same: sparse.csr_array
    different: sparse.csr_array

    def __len__(self) -> int:
        return len(self.times)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(
            np.concatenate([part.times for part in parts]),
            np.concatenate([part.overlaps for part in parts]),
            sparse.csr_array(sparse.block_diag([part.same for part in parts])),
            sparse.csr_array(sparse.block_diag([part.different for part in parts])),
        )


class Segmenter:
    def __init__(self, name: str, progress: Progress) -> None:
        weights = downloaded_files(name, [WEIGHTS], progress) / WEIGHTS
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._classify([np.zeros(WINDOW_SAMPLES, np.float32)]).reshape(WINDOW_FRAMES, TOGETHER.stop)
        except Exception as error:  # onnxruntime raises plain exceptions for a missing or damaged file.
            raise BenchsideError(
                f"{name} is not a speaker segmentation model: check its {WEIGHTS}."
            ) from error

    def segment(self, samples: Samples, start: float) -> Segments:
        """The segments of these samples, which begin `start` seconds into the recording."""
        frames = max(len(samples) - FIRST_FRAME_SAMPLE, 0) // FRAME_SAMPLES
        windows = self._windows(samples, frames)
        speech, overlap, change = _average(windows)[:frames].T
        bounds = _cut(_runs((speech > 0.5) & (overlap <= 0.5)), change)
        times, overlaps = (
            start + (each * FRAME_SAMPLES + FIRST_FRAME_SAMPLE) / SAMPLE_RATE
            for each in (bounds, _runs(overlap > 0.5))
        )
        return Segments(times, overlaps, *_compare(windows, bounds))

    def _windows(self, samples: Samples, frames: int) -> dict[int, Floats]:
        """Each window's probabilities, by its first frame."""
        last = max(frames - WINDOW_FRAMES, 0)
        firsts = [*range(0, last, WINDOW_FRAMES // WINDOWS_PER_FRAME), last]
        padded = np.pad(samples, (0, WINDOW_SAMPLES))
        sounds = [padded[first * FRAME_SAMPLES :][:WINDOW_SAMPLES] for first in firsts]
        batches = [sounds[at : at + WINDOWS_AT_ONCE] for at in range(0, len(sounds), WINDOWS_AT_ONCE)]
        return dict(zip(firsts, np.concatenate([self._classify(batch) for batch in batches]), strict=True))

    def _classify(self, sounds: list[Samples]) -> Floats:
        (log_probabilities,) = self._session.run(None, {"input_values": np.stack(sounds)[:, None]})
        return np.asarray(np.exp(log_probabilities), np.float32)


def _average(windows: dict[int, Floats]) -> NDArray[np.float64]:
    """Each frame's probability of speech, of overlap and of a change of speaker.

    A window counts most in its middle, where the model hears both sides.
    """
    totals = np.zeros((max(windows) + WINDOW_FRAMES, 4))
    for first, window in windows.items():
        before, after = window[: -2 * CHANGE_REACH_FRAMES, ALONE], window[2 * CHANGE_REACH_FRAMES :, ALONE]
        change = np.pad(
            before.sum(axis=1) * after.sum(axis=1) - np.vecdot(before, after), CHANGE_REACH_FRAMES
        )
        columns = [1 - window[:, NOBODY], window[:, TOGETHER].sum(axis=1), change, np.ones(WINDOW_FRAMES)]
        totals[first : first + WINDOW_FRAMES] += (columns * np.hamming(WINDOW_FRAMES)).T
    return totals[:, :-1] / totals[:, -1:]


def _runs(flags: NDArray[np.bool_]) -> Integers:
    return np.flatnonzero(np.diff(np.r_[0, flags, 0])).reshape(-1, 2)


def _cut(runs: Integers, change: NDArray[np.float64]) -> Integers:
    """Cut at each likely change of speaker, and then evenly, since the model misses some changes."""
    changes, _ = find_peaks(change, height=MIN_CHANGE_PROBABILITY, distance=2 * CHANGE_REACH_FRAMES)
    bounds: list[tuple[int, int]] = []
    for first, stop in runs:
        within = changes[(changes > first + CHANGE_REACH_FRAMES) & (changes < stop - CHANGE_REACH_FRAMES)]
        for start, end in pairwise([first, *within, stop]):
            parts = max(round((end - start) / SEGMENT_FRAMES), 1)
            bounds.extend(pairwise(np.linspace(start, end, parts + 1, dtype=np.intp)))
    return np.array(bounds, np.intp).reshape(-1, 2)


def _compare(windows: dict[int, Floats], bounds: Integers) -> tuple[sparse.csr_array, sparse.csr_array]:
    same, either = np.zeros((2, len(bounds), len(bounds)))
    for first, window in windows.items():
        spoken = np.pad(window[:, ALONE], ((1, 0), (0, 0))).cumsum(axis=0) / SEGMENT_FRAMES
        starts, ends = np.clip(bounds - first, 0, WINDOW_FRAMES).T
        shares = spoken[ends] - spoken[starts]
        same += shares @ shares.T
        either += np.outer(shares.sum(axis=1), shares.sum(axis=1))
    weights = (1 - np.eye(len(bounds))) / WINDOWS_PER_FRAME
    return sparse.csr_array(same * weights), sparse.csr_array((either - same) * weights)
