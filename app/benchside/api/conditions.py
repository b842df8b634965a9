"""Conditions by their plain names. One that has none keeps the name that result files give it."""

from benchside.core.errors import InputError
from benchside.formats.conditions import BLIND, FULL_CONTEXT, TEXT_ONLY, VIDEO_ONLY, Condition

_NAMES = {
    BLIND: "blind",
    VIDEO_ONLY: "video_only",
    FULL_CONTEXT: "full_context",
    Condition(): "default",
    TEXT_ONLY: "text_only",
}
_BY_NAME = {name: condition for condition, name in _NAMES.items()}


def name_of(stored: str) -> str:
    return _NAMES.get(Condition.parse(stored), stored)


def named(name: str) -> Condition:
    try:
        return _BY_NAME.get(name) or Condition.parse(name)
    except InputError as error:
        raise InputError(f"{error} Choose from {', '.join(_BY_NAME)}.") from error
