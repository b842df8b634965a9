"""Spacewalk-18's measures of step recognition, each over the samples of one video."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from benchside.formats.spacewalk import IRRELEVANT, UNAVAILABLE, StepSegment

Coverage = Mapping[int, float]  # by label, the number of frames for which a sample's prediction holds


def label_coverage(frames: Sequence[int], segments: Sequence[StepSegment]) -> list[dict[int, float]]:
    """A prediction holds between the midpoints to its neighbours, within all but the outer two segments."""
    if len(segments) < 3 or not frames:
        return [{} for _ in frames]
    order, ends = sorted(range(len(frames)), key=frames.__getitem__), [each.end for each in segments]
    midpoints = ((frames[one] + frames[other]) / 2 for one, other in pairwise(order))
    found: list[dict[int, float]] = [{} for _ in frames]
    for place, (start, end) in zip(order, pairwise([segments[1].start, *midpoints, ends[-2]]), strict=True):
        coverage = found[place]
        for segment in segments[bisect_right(ends, start) : bisect_right(ends, end) + 1]:
            if (shared := min(end, segment.end) - max(start, segment.start)) > 0:
                coverage[segment.label] = coverage.get(segment.label, 0) + shared
    return found


def mean_iou(predictions: Sequence[int | None], coverages: Sequence[Coverage]) -> float | None:
    """The mean IoU in percent, over the steps that occur or are predicted."""
    intersection, union = Counter[int](), Counter[int]()
    for prediction, coverage in zip(predictions, coverages, strict=True):
        for label, frames in coverage.items():
            intersection.update({label: frames} if label == prediction else {})
            union.update(dict.fromkeys({label, UNAVAILABLE if prediction is None else prediction}, frames))
    shares = [intersection[label] / frames for label, frames in union.items() if label != UNAVAILABLE]
    return 100 * fmean(shares) if shares else None


def mean_average_precision(labels: Sequence[int], scores: Sequence[Sequence[float]]) -> float | None:
    """The interpolated mAP in percent, over the steps that have samples. Ties rank negatives first."""
    table, truth, precisions = np.array(scores), np.array(labels), []
    for step in set(labels) - {IRRELEVANT}:
        hits = (truth == step)[np.lexsort((truth == step, -table[:, step]))]
        precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        precisions.append(np.maximum.accumulate(precision[::-1])[::-1][hits].mean())
    return 100 * fmean(precisions) if precisions else None
