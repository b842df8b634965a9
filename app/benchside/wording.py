"""Small things that messages and pages say the same way."""

from benchside.errors import InputError
from benchside.formats.text import normalise

MAX_NAME = 100


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def required(text: str, what: str, most: int = MAX_NAME) -> str:
    """`text` tidied, or an error that calls it `what`."""
    text = normalise(text)
    if not text:
        raise InputError(f"{what} cannot be empty.")
    if len(text) > most:
        raise InputError(f"{what} can be at most {most:,} characters long.")
    return text
