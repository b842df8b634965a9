"""Spacewalk-18's measures of step recognition, each over the samples of one video."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from benchside.formats.spacewalk import IRRELEVANT, UNAVAILABLE, StepSegment

Reach = Mapping[int, float]  # of the frames for which a sample's prediction holds, how many each label has


def label_coverage(frames: Sequence[int], segments: Sequence[StepSegment]) -> list[dict[int, float]]:
    """A prediction holds between the midpoints to its neighbours, within all but the outer two segments."""
    if len(segments) < 3 or not frames:
        return [{} for _ in frames]
    order, ends = sorted(range(len(frames)), key=frames.__getitem__), [each.end for each in segments]
    midpoints = ((frames[one] + frames[other]) / 2 for one, other in pairwise(order))
    found: list[dict[int, float]] = [{} for _ in frames]
    for place, (start, end) in zip(order, pairwise([segments[1].start, *midpoints, ends[-2]]), strict=True):
        own = found[place]
        for segment in segments[bisect_right(ends, start) : bisect_right(ends, end) + 1]:
            if (shared := min(end, segment.end) - max(start, segment.start)) > 0:
                own[segment.label] = own.get(segment.label, 0) + shared
    return found


def mean_iou(predictions: Sequence[int | None], reach: Sequence[Reach]) -> float | None:
    """In percent, over the steps that are there or are predicted."""
    both, either = Counter[int](), Counter[int]()
    for prediction, own in zip(predictions, reach, strict=True):
        for label, frames in own.items():
            both.update({label: frames} if label == prediction else {})
            either.update(dict.fromkeys({label, UNAVAILABLE if prediction is None else prediction}, frames))
    shares = [both[label] / frames for label, frames in either.items() if label != UNAVAILABLE]
    return 100 * fmean(shares) if shares else None


def mean_average_precision(labels: Sequence[int], scores: Sequence[Sequence[float]]) -> float | None:
    """In percent, over the steps that have samples. It is interpolated, and ties rank negatives first."""
    table, truth, precisions = np.array(scores), np.array(labels), []
    for step in set(labels) - {IRRELEVANT}:
        hits = (truth == step)[np.lexsort((truth == step, -table[:, step]))]
        precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        precisions.append(np.maximum.accumulate(precision[::-1])[::-1][hits].mean())
    return 100 * fmean(precisions) if precisions else None
