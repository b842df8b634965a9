"""Notices a server that drops the start of a long prompt without saying so, as Ollama does.

Models count a picture as anything from a dozen tokens to thousands, so a low `prompt_tokens` proves nothing.
A doubtful prompt is therefore sent again with a few words in front. If the count stays the same, the server
never read them.
"""

from collections.abc import Callable
from typing import NamedTuple

from benchside_workers.providers.chat_messages import Message, parts_of, text_part

MIN_COUNT = 256  # A server that reports fewer tokens has not filled any context.
_MAX_BYTES_PER_TOKEN = 6
_USUAL_PICTURE_TOKENS = 80  # OpenAI's smallest has 85
_CONTEXT_SIZES = {2**power - spare for power in range(10, 21) for spare in (0, 1)}
_PADDING = "These words come before the prompt.\n"


class PromptSize(NamedTuple):
    pictures: int
    text_bytes: int

    @classmethod
    def of(cls, messages: list[Message]) -> "PromptSize":
        parts = [part for message in messages for part in parts_of(message)]
        pictures = sum(part["type"] == "image_url" for part in parts)
        return cls(pictures, sum(len(part.get("text", "").encode()) for part in parts))

    def fits_in(self, other: "PromptSize") -> bool:
        return self.pictures <= other.pictures and self.text_bytes <= other.text_bytes


class TruncationCheck:
    def __init__(self) -> None:
        self._read_whole: list[PromptSize] = []

    def was_cut(
        self, messages: list[Message], tokens: int, count: Callable[[list[Message]], int], *, is_ollama: bool
    ) -> bool:
        """`count` sends messages, and returns their `prompt_tokens`."""
        size = PromptSize.of(messages)
        if tokens < MIN_COUNT or not _is_doubtful(size, tokens, is_ollama=is_ollama):
            return False
        if tokens not in _CONTEXT_SIZES and any(map(size.fits_in, self._read_whole)):
            return False
        if count(_padded(messages)) == tokens:
            return True
        self._read_whole.append(size)
        return False


def _is_doubtful(size: PromptSize, tokens: int, *, is_ollama: bool) -> bool:
    """Ollama drops whole pictures by its own guess at their size, so any count of them is in doubt."""
    least = size.pictures * _USUAL_PICTURE_TOKENS + size.text_bytes / _MAX_BYTES_PER_TOKEN
    return tokens < least or tokens in _CONTEXT_SIZES or (is_ollama and (size.pictures > 1 or tokens > 1024))


def _padded(messages: list[Message]) -> list[Message]:
    """System messages are never dropped, so the words go into the first of the others."""
    first = next(each for each in messages if each["role"] != "system")
    content = first["content"]
    padded = _PADDING + content if isinstance(content, str) else [text_part(_PADDING), *content]
    return [each | {"content": padded} if each is first else each for each in messages]
