"""Estimates the tokens to reserve for a call, since the true count comes only with its reply."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from benchside.core.model_names import ModelName
from benchside.jobs import estimates
from benchside.prompts.request import Request
from benchside_workers.providers.base import Reply

INPUT_MARGIN = 1.1
OUTPUT_MARGIN = 1.5


class TokenEstimate(NamedTuple):
    input: int
    output: int
    min_input: int  # without the safety margin


class _PeakUsage(NamedTuple):
    input_ratio: float  # the server's count of tokens, divided by the estimate
    output: int


def request_kind(request: Request) -> Hashable:
    """Requests of one kind get replies of much the same length."""
    return request.schema, request.video is None


class TokenEstimator:
    """Expects each call to use a little more than any call of its kind has so far."""

    def __init__(self, model: ModelName) -> None:
        self._model = model
        self._peaks: dict[Hashable, _PeakUsage] = {}

    def knows(self, request: Request) -> bool:
        return request_kind(request) in self._peaks

    def estimate(self, request: Request) -> TokenEstimate:
        peak = self._peaks.get(
            request_kind(request), _PeakUsage(1, estimates.output_tokens(self._model, request))
        )
        estimated = estimates.input_tokens(self._model, request)
        # A server may read only a few frames of a video, so only the text is sure to count.
        unsure = estimates.server_picks_frames(self._model, request)
        certain = estimates.text_tokens(request) if unsure else estimated
        return TokenEstimate(
            math.ceil(estimated * peak.input_ratio * INPUT_MARGIN),
            math.ceil(peak.output * OUTPUT_MARGIN),
            min_input=math.ceil(certain * min(peak.input_ratio, 1)),
        )

    def observe(self, request: Request, reply: Reply) -> None:
        """If the server reports no tokens, the estimate is taken to have been right."""
        ratio = reply.input_tokens / max(estimates.input_tokens(self._model, request), 1) or 1
        output = reply.output_tokens or estimates.output_tokens(self._model, request)
        peak = self._peaks.get(kind := request_kind(request), _PeakUsage(0, 0))
        self._peaks[kind] = _PeakUsage(max(peak.input_ratio, ratio), max(peak.output, output))
