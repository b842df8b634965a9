"""95% confidence intervals, in percent. Items from one source form a cluster, and count for less."""

from dataclasses import dataclass
from functools import lru_cache
from math import atan, cos, exp, lgamma, log1p, pi, sin, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Z = NormalDist().inv_cdf(0.975)

ItemScores = NDArray[np.float64]  # one for each item
Clusters = NDArray[np.intp]  # each item's cluster, as a small number


@dataclass(frozen=True)
class Estimate:
    n: int
    value: float
    low: float
    high: float


def wilson_interval(rate: float, n: float) -> tuple[float, float]:
    """The 95% interval, in percent, of a rate between 0 and 1."""
    spread = Z * sqrt(max(rate * (1 - rate), 0) * n + Z**2 / 4)
    centre = rate * n + Z**2 / 2
    return max(100 * (centre - spread) / (n + Z**2), 0), min(100 * (centre + spread) / (n + Z**2), 100)


def clustered_accuracy(scores: ItemScores, clusters: Clusters) -> Estimate:
    """Wilson's interval on the effective number of items, which is never more than there are."""
    n, rate, sizes = len(scores), float(scores.mean()), np.bincount(clusters)
    count = int(np.count_nonzero(sizes))
    if count == 1 or rate in (0, 1):  # nothing shows how alike a cluster's items are, so assume the worst
        effective = n**2 / float(np.square(sizes).sum())
    else:
        design_effect = variance_of_mean(scores, clusters) / (rate * (1 - rate) / (n - 1))
        # A variance that rests on few clusters is itself uncertain.
        effective = n / max(design_effect, 1) * (critical_t(n - 1) / critical_t(count - 1)) ** 2
    return Estimate(n, 100 * rate, *wilson_interval(rate, effective))


def crossed_accuracy(
    items: int, scores: ItemScores, weights: ItemScores, people: Clusters, sources: Clusters
) -> Estimate:
    """A weighted mean of answers, which are alike both within a person and within a source.

    Nobody answers twice from one source, so the two-way variance is those by person and by source, less that
    by answer. It is taken to be no less than any of the three.
    """
    shares = weights / weights.sum()
    rate = float(np.average(scores, weights=weights))
    ways = (people, sources, np.arange(len(scores)))
    counts = [len(np.unique(each)) for each in ways]
    sizes = [1 / float(np.square(np.bincount(each, shares)).sum()) for each in ways]
    effective = min(sizes)  # as if a person's or a source's answers were all the same
    if min(counts) > 1 and 0 < rate < 1:
        by_person, by_source, by_answer = variances = [
            count / (count - 1) * float(np.square(np.bincount(each, shares * (scores - rate))).sum())
            for each, count in zip(ways, counts, strict=True)
        ]
        variance = max(by_person + by_source - by_answer, *variances)
        effective = max(effective, rate * (1 - rate) / variance * (Z / critical_t(min(counts) - 1)) ** 2)
    return Estimate(items, 100 * rate, *wilson_interval(rate, effective))


def variance_of_mean(scores: ItemScores, clusters: Clusters) -> float:
    """The cluster-robust (CR1) estimate. It takes two clusters or more."""
    count = int(np.count_nonzero(np.bincount(clusters)))
    residuals = np.bincount(clusters, scores - scores.mean())
    return count / (count - 1) * float(np.square(residuals).sum()) / len(scores) ** 2


@lru_cache(maxsize=2**12)
def critical_t(df: int) -> float:
    """The 97.5th percentile of Student's t, by Newton's method. SciPy is too slow to load for a page."""
    t, scale = Z, exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(df * pi)
    while (shortfall := 0.95 - _central_probability(t, df)) > 1e-11:
        t += shortfall / (2 * scale * exp(-(df + 1) / 2 * log1p(t * t / df)))
    return t


def _central_probability(t: float, df: int) -> float:
    """P(|T| < t), which is a finite series for a whole number of degrees of freedom."""
    angle, steps = atan(t / sqrt(df)), np.arange(2 + df % 2, df - 1, 2)
    series = sin(angle) * (1 + float(np.cumprod((steps - 1) / steps * cos(angle) ** 2).sum()))
    return 2 / pi * (angle + (df > 1) * cos(angle) * series) if df % 2 else series
