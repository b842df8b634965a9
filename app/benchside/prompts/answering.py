"""Asking a model to answer an item."""

from benchside.prompts.request import Request
from benchside.prompts.template import fill, load, version

_BLIND = load("answer_blind.txt")
_CURRENT_POINT = load("current_point.txt")

VERSION = version(_BLIND, _CURRENT_POINT)


def blind_request(
    question: str,
    choices: dict[str, str],
    duration: float | None,
    current_point: str | None,
    temperature: float,
) -> Request:
    """`choices` maps letters to options. The model gets no video and no transcript."""
    notice = fill(_CURRENT_POINT, current_point=current_point or "")
    body = fill(
        _BLIND,
        question=question,
        choices_block="\n".join(f"{letter}) {' '.join(text.split())}" for letter, text in choices.items()),
        video_duration=_in_words(duration) if duration else "",
    )
    return Request(f"{notice}\n\n{body}".lstrip(), letters="".join(choices), temperature=temperature)


def _in_words(duration: float) -> str:
    return f"{_counted(round(duration / 60), 'minute')} ({_counted(round(duration), 'second')})"


def _counted(count: int, unit: str) -> str:
    return f"{count} {unit}{'' if count == 1 else 's'}"
