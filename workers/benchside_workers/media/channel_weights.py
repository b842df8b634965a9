"""Chooses how to add up channels of sound so that none is lost or cancelled by another."""

import numpy as np
from numpy.typing import NDArray

BLOCK = 4096  # samples, about a syllable
CANCELLED = 0.3  # Two channels cancel in a block if their sum has less than this share of their energy.
# Shares of a channel's sound:
BY_CHANCE = 0.002
BEARABLE = 0.05


def choose_weights(samples: NDArray[np.float32]) -> list[float]:
    """A weight for each column. From the loudest down, each channel is added, subtracted or left out.

    The sum is no louder than the loudest channel, and speech that is in one channel alone keeps its level.
    """
    channels = samples.shape[1]
    blocks = np.pad(samples, ((0, -len(samples) % BLOCK), (0, 0))).reshape(-1, BLOCK, channels)
    products = blocks.transpose(0, 2, 1) @ blocks
    energies = products.diagonal(axis1=1, axis2=2)
    signs = np.zeros(channels, np.float32)
    for channel in np.argsort(-energies.sum(axis=0), kind="stable"):
        apart, shared = energies + energies[:, [channel]], 2 * products[:, channel] * signs
        if_added = np.asarray((apart + shared < CANCELLED * apart).any(axis=1))
        if_subtracted = np.asarray((apart - shared < CANCELLED * apart).any(axis=1))
        signs[channel] = _best_sign(np.sqrt(energies[:, channel]), if_added, if_subtracted)
    peak, summed_peak = np.abs(samples).max(initial=0), np.abs(samples @ signs).max(initial=0)
    gain = peak / summed_peak if summed_peak > peak else 1
    return [round(float(sign * gain), 4) for sign in signs]


def _best_sign(
    levels: NDArray[np.float32], if_added: NDArray[np.bool_], if_subtracted: NDArray[np.bool_]
) -> int:
    """The masks mark the blocks in which the channel would cancel an earlier one."""
    total, added, subtracted = levels.sum(), levels[if_added].sum(), levels[if_subtracted].sum()
    unique = levels[~if_added & ~if_subtracted].sum()
    # A copy of another channel that is inverted only part of the time cancels it under either sign.
    if min(added, subtracted) > max(unique, BEARABLE * total):
        return 0
    return -1 if added > subtracted + BY_CHANCE * total else 1
