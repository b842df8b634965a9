"""Formats counts, times and lists for messages and pages, and checks text that people type."""

from collections.abc import Sequence

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds

MAX_NAME = 100
MAX_LISTED = 20
METRIC_NAMES = {"mean_score": "Score", "map": "mAP", "iou": "IoU"}  # what tasks measure besides accuracy


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def exact_clock(seconds: float) -> str:
    """With any fraction of a second, for a field that is read back."""
    return clock(seconds) + f"{seconds % 1:.3f}"[1:].rstrip(".0")


def required_text(text: str, what: str, max_length: int = MAX_NAME) -> str:
    """Return `text` normalised, or raise an error that calls it `what`."""
    text = normalise(text)
    if not text:
        raise InputError(f"{what} cannot be empty.")
    if len(text) > max_length:
        raise InputError(f"{what} can be at most {max_length:,} characters long.")
    return text


def optional_text(text: str, what: str, max_length: int) -> str:
    return required_text(text, what, max_length) if normalise(text) else ""


def typed_seconds(text: str) -> float:
    if (seconds := parse_seconds(text)) is None:
        raise InputError(f"“{text[:40]}” is not a time. Write seconds, as in 98, or a time, as in 1:38.")
    return round(seconds, 3)


def applicable(*phrases: object) -> list[str]:
    """The phrases that apply, each written as `condition and "words"`."""
    return [str(phrase) for phrase in phrases if phrase]


def short_list(names: Sequence[str]) -> str:
    listed, others = ", ".join(names[:MAX_LISTED]), len(names) - MAX_LISTED
    return f"{listed} and {others:,} more" if others > 0 else listed
