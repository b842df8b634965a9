"""How many tokens to set aside for a call, since only its reply says how many it took."""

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
    least: int  # the input without its margin


class _Worst(NamedTuple):
    input_ratio: float  # of the tokens that the server counted to those estimated
    output: int


def request_kind(request: Request) -> Hashable:
    """Requests of one kind get replies of much the same length."""
    return request.schema, request.video is None


class TokenEstimator:
    """Expects each call to be a little worse than the worst of its kind so far."""

    def __init__(self, model: ModelName) -> None:
        self._model = model
        self._worst: dict[Hashable, _Worst] = {}

    def knows(self, request: Request) -> bool:
        return request_kind(request) in self._worst

    def of(self, request: Request) -> TokenEstimate:
        worst = self._worst.get(request_kind(request), _Worst(1, estimates.REPLY_TOKENS))
        estimated = estimates.input_tokens(self._model, request)
        return TokenEstimate(
            math.ceil(estimated * worst.input_ratio * INPUT_MARGIN),
            math.ceil(worst.output * OUTPUT_MARGIN),
            least=math.ceil(estimated * min(worst.input_ratio, 1)),
        )

    def learn(self, request: Request, reply: Reply) -> None:
        """A server that reports no tokens is taken to bear out the estimate."""
        ratio = reply.input_tokens / max(estimates.input_tokens(self._model, request), 1) or 1
        output = reply.output_tokens or estimates.REPLY_TOKENS
        worst = self._worst.get(request_kind(request), _Worst(0, 0))
        self._worst[request_kind(request)] = _Worst(max(worst.input_ratio, ratio), max(worst.output, output))
