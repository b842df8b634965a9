"""Turns a file's bytes into text."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import chardet

from benchside.core.errors import InputError

# The encodings that pages offer, under Python's names for them. Commands take any other too.
ENCODINGS = {
    "cp1252": "Windows-1252 (Western)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "mac-roman": "Mac Roman",
    "cp932": "Shift-JIS (Japanese)",
    "gb18030": "GBK (Simplified Chinese)",
    "cp950": "Big5 (Traditional Chinese)",
    "cp949": "EUC-KR (Korean)",
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
}
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# These two must be named, because looking for them makes short Western files misread.
_DETECTED = [*_UNICODE, *(name for name in ENCODINGS if name not in ("mac-roman", "cp1257"))]
# A few accented letters fit many code pages about equally, and Western files are the most common.
_PREFERENCE: dict[str | None, float] = {"cp1252": 0.05}

_NOT_ASCII = re.compile(r"[^\0-\x7f]")


@dataclass
class Decoding:
    """How files that are not plainly Unicode are read, and what the user is told about them.

    `remedy` says how to correct a wrong encoding. `notes` has a sentence for each file whose encoding was
    guessed, and `was_needed` says whether the choice of an encoding mattered to any file.
    """

    encoding: str | None = None
    remedy: str = "save it again as UTF-8"
    on_note: Callable[[str], object] = lambda _: None
    notes: dict[str, str] = field(default_factory=dict)
    was_needed: bool = False

    def __post_init__(self) -> None:
        try:
            b"\0\0\0\0".decode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"“{self.encoding}” is not an encoding. Name one such as cp1250, mac-roman or shift-jis."
            ) from error

    @contextmanager
    def applied(self) -> Iterator["Decoding"]:
        """Read every file within the block in this way, so that no reader needs to know of encodings."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)

    def text_of(self, data: bytes, name: str) -> str:
        detected = _likeliest_encoding(data)
        if detected in _UNICODE:
            return _decoded(data, name, detected, "It may be damaged, or not be text.")
        self.was_needed = True
        if self.encoding:
            return _decoded(data, name, self.encoding, "Choose another encoding.")
        text = _decoded(data, name, detected, f"Unless it is damaged, {self.remedy}.")
        if name not in self.notes:
            reading = f"read as {_title(detected)}{_example(text)}"
            self.notes[name] = f"{name} was {reading}. If that is wrong, {self.remedy}."
            self.on_note(self.notes[name])
        return text


_current: ContextVar[Decoding | None] = ContextVar("decoding", default=None)


def decode_verbatim(data: bytes, name: str) -> str:
    return (_current.get() or Decoding()).text_of(data, name).lstrip("\ufeff")


def decode(data: bytes, name: str) -> str:
    """Every line of the result ends in `\\n`."""
    # Old tools pad a file with zero bytes, or end it with Ctrl-Z.
    text = decode_verbatim(data, name).rstrip("\0\x1a")
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    return text


def _likeliest_encoding(data: bytes) -> str:
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_DETECTED, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _PREFERENCE.get(guess["encoding"], 0))
    return best["encoding"] or "utf-8"  # There is no guess for text with many control characters.


def _decoded(data: bytes, name: str, encoding: str, advice: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{name}, line {line}: this is not {_title(encoding)} text. {advice}") from error


def _title(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return ENCODINGS.get(name.removesuffix("-sig"), name.upper())


def _example(text: str) -> str:
    """Quote the words around the first character that depends on the encoding."""
    if not (found := _NOT_ASCII.search(text)):
        return ""
    before = text[max(0, found.start() - 15) : found.end()].splitlines()[-1]
    after = text[found.start() : found.start() + 25].splitlines()[0][1:]
    return f", as in “{''.join(filter(str.isprintable, before + after)).strip()}”"
