"""Rotates a Llama model's weights so that 8-bit arithmetic works on them. Its outputs stay the same.

CTranslate2 rounds each row of weights, and each token's activations, to 255 levels spread over their
largest value. A few channels of a Llama model are hundreds of times larger than the rest, which would then
all round to zero.
"""

from typing import Any

import numpy as np
from scipy import fft

from benchside_workers.checkpoints.weights import Tensor


def rotated(matrix: Tensor, axis: int) -> Tensor:
    """Turn the hidden state's basis by a cosine transform, which spreads each channel over all of them.

    RMS normalisation commutes with rotation, so this cancels out once it is applied to every matrix that
    reads the hidden state (axis 1) or writes it (axis 0), with the norms' gains folded into the readers.
    """
    return np.asarray(fft.dct(matrix, type=4, axis=axis, norm="ortho"), np.float32)


def store_int8(spec: Any, matrix: Tensor) -> None:
    """Quantize one matrix. CTranslate2's own converter first loads the whole model as float32."""
    scale = 127 / np.maximum(np.abs(matrix).max(axis=1), 1e-12)
    spec.weight = np.rint(matrix * scale[:, None]).astype(np.int8)
    spec.weight_scale = scale
