"""Spacewalk-18's two timed tasks, drawn from any timeline. The same timeline gives the same samples."""

import random
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from benchside.formats.spacewalk import (
    FPS,
    IRRELEVANT,
    UNAVAILABLE,
    RetrievalTriplet,
    StepSample,
    StepSegment,
)
from benchside.formats.timeline import Entry

T = TypeVar("T")

MAX_SAMPLES = 2000  # per video and task
SECONDS_PER_SAMPLE = 10
MIN_DISTANCE = 30  # seconds from a query to its candidates
MIN_MARGIN = 15  # seconds from the query and its candidates to a step's boundary
_STRIDE = 30  # frames, or just over a second


def steps_of(timeline: Sequence[Entry], intro: float, duration: float) -> tuple[list[str], list[StepSegment]]:
    """Actions with the same text are one step, gaps are irrelevant, and both ends are unavailable."""
    captions, labels = ["Irrelevant"], {"irrelevant": IRRELEVANT}
    inner: list[StepSegment] = []

    def extend(start: int, end: int, label: int) -> None:
        joins = inner and inner[-1].label == label
        inner.append(StepSegment(inner.pop().start if joins else start, end, label))

    for action in sorted((each for each in timeline if each.is_action), key=lambda each: each.start):
        reached = inner[-1].end if inner else round(max(action.start, intro) * FPS)
        start, end = max(round(action.start * FPS), reached), round(action.end * FPS)
        if end <= start:
            continue
        label = labels.setdefault(action.text.casefold().rstrip("."), len(captions))
        if label == len(captions):
            captions.append(action.text)
        if start - reached >= FPS:
            extend(reached, start, IRRELEVANT)
        extend(inner[-1].end if inner else start, end, label)
    if not inner:
        return captions, []
    last = StepSegment(inner[-1].end, max(round(duration * FPS), inner[-1].end), UNAVAILABLE)
    return captions, [StepSegment(0, inner[0].start, UNAVAILABLE), *inner, last]


def samples_of(segments: Sequence[StepSegment]) -> list[StepSample]:
    """Draw the same number of samples for each step, evenly spaced over its frames."""
    frames = _labels_by_frame(segments)
    steps = sorted({each.label for each in segments} - {UNAVAILABLE})
    count = max(_sample_count(segments) // len(steps), 1)
    of_step = {step: np.flatnonzero(frames == step).tolist() for step in steps}
    return sorted(StepSample(frame, step) for step in steps for frame in _evenly_spaced(of_step[step], count))


def triplets_of(segments: Sequence[StepSegment]) -> list[RetrievalTriplet]:
    """The right candidate is as often the earlier as the later one, and as often first as second."""
    # The seed's text must never change, or the same timeline would give other triplets than it did before.
    seed = ", ".join(f"Segment(start={start}, end={end}, label={label})" for start, end, label in segments)
    margin, rng = int(np.ceil(MIN_MARGIN * FPS)), random.Random(f"[{seed}]")
    cores = [StepSegment(each.start + margin, each.end - margin, each.label) for each in segments]
    safe = _labels_by_frame([each for each in cores if each.start < each.end])[::_STRIDE]
    sides: dict[int, list[tuple[int, int]]] = {-1: [], 1: []}
    for query in np.flatnonzero(safe > IRRELEVANT).tolist():
        gaps = np.arange(MIN_DISTANCE, min(query + 1, len(safe) - query))
        for side, found in sides.items():
            right, wrong = safe[query + side * gaps], safe[query - side * gaps]
            if len(usable := gaps[(right == safe[query]) & (wrong != safe[query]) & (wrong != UNAVAILABLE)]):
                found.append((query * _STRIDE, side * int(rng.choice(usable)) * _STRIDE))
    count, triplets = min(_sample_count(segments) // 2, *map(len, sides.values())), []
    for first, found in enumerate(sides.values()):
        labels = rng.sample([(first + number) % 2 for number in range(count)], count)
        for (query, gap), label in zip(_evenly_spaced(found, count), labels, strict=True):
            offset = -gap if label else gap
            triplets.append(RetrievalTriplet(query, (query + offset, query - offset), label))
    return sorted(triplets)


def _sample_count(segments: Sequence[StepSegment]) -> int:
    frames = sum(each.end - each.start for each in segments if each.label != UNAVAILABLE)
    return min(int(frames / FPS / SECONDS_PER_SAMPLE), MAX_SAMPLES)


def _labels_by_frame(segments: Sequence[StepSegment]) -> np.typing.NDArray[np.int32]:
    labels = np.full(max((each.end for each in segments), default=0), UNAVAILABLE, np.int32)
    for start, end, label in segments:
        labels[start:end] = label
    return labels


def _evenly_spaced(values: Sequence[T], count: int) -> list[T]:
    return [values[(2 * number + 1) * len(values) // (2 * count)] for number in range(count)]
