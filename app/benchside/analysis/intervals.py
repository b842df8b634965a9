from math import sqrt
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def wilson(rate: float, n: float) -> tuple[float, float]:
    """The 95% interval, in percent, of a rate between 0 and 1."""
    spread = Z * sqrt(max(rate * (1 - rate), 0) * n + Z**2 / 4)
    centre = rate * n + Z**2 / 2
    return max(100 * (centre - spread) / (n + Z**2), 0), min(100 * (centre + spread) / (n + Z**2), 100)
