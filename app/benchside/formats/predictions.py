"""What a model answered to published rows, whichever program asked it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prediction:
    id: str
    reply: str | None  # none if the call failed, and empty if the model gave no answer
    error: str | None = None
    epoch: int = 1
    options: tuple[str, ...] = ()  # in the order asked, where the file has them
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Predictions:
    answers: list[Prediction]  # in the file's order, with any that are repeated
    model: str = ""
    saw_video: bool | None = None  # none if the file does not say
    temperature: float | None = 0  # none if the model used its own
    epochs: int = 1
    planned_ids: tuple[str, ...] = ()  # those that the run set out to ask, where the file has them
    is_finished: bool = True
    is_plain: bool = False  # an answer may be an option's text, in place of a model's reply
