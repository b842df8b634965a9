"""Whether two sets of scores on the same items differ."""

from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np

from benchside.analysis.intervals import Clusters, Estimate, ItemScores, critical_t, variance_of_mean

SIGNIFICANCE_LEVEL = 0.05
MAX_EXACT_CLUSTERS = 300  # if more clusters differ, p comes from the normal approximation
_STEPS = 60  # a mean of up to six repeats is a whole number of sixtieths


@dataclass(frozen=True)
class PairedDifference(Estimate):
    """A difference in percentage points, with its p-value."""

    p: float

    @property
    def is_clear(self) -> bool:
        return self.p < SIGNIFICANCE_LEVEL


def paired_difference(first: ItemScores, second: ItemScores, clusters: Clusters) -> PairedDifference:
    """The mean of `first` minus `second`, with a cluster-robust t interval."""
    gaps, count = first - second, int(np.count_nonzero(np.bincount(clusters)))
    n, mean, margin = len(gaps), float(gaps.mean()), 2.0
    if count > 1:
        # Equal gaps show no variance, so it is never taken as less than one differing item would give.
        margin = critical_t(count - 1) * sqrt(max(variance_of_mean(gaps, clusters), 1 / n**2))
    low, high = max(mean - margin, -1), min(mean + margin, 1)
    return PairedDifference(n, 100 * mean, 100 * low, 100 * high, _sign_flip_p(gaps, clusters))


def _sign_flip_p(gaps: ItemScores, clusters: Clusters) -> float:
    """How often the total would be as far from 0 if each cluster's gap could as well have gone the other way.

    With one item a cluster and one answer an item, this is McNemar's test.
    """
    sums = np.rint(_STEPS * np.bincount(clusters, gaps)).astype(np.int64)
    if not sums.sum():
        return 1
    sums = sums[sums != 0] // np.gcd.reduce(np.abs(sums))
    observed, sizes = abs(int(sums.sum())), np.abs(sums)
    if len(sizes) > MAX_EXACT_CLUSTERS:
        return erfc((observed - 1) / sqrt(2 * np.square(sizes).sum()))
    # The chance of each total of the gaps that go one way, as a product in the frequency domain.
    total = int(sizes.sum())
    length = 2 ** total.bit_length()
    waves = np.arange(length // 2 + 1) * -2j * np.pi / length
    spectrum = np.ones_like(waves)
    for size, times in zip(*np.unique(sizes, return_counts=True), strict=True):
        spectrum *= ((1 + np.exp(size * waves)) / 2) ** times
    return float(np.clip(2 * np.fft.irfft(spectrum, length)[: (total - observed) // 2 + 1].sum(), 0, 1))
