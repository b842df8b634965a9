"""Turns a file's bytes into text."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from charset_normalizer import from_bytes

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
# Every further code page makes short Western files misread: with GBK, “5 µl” becomes “5 祃”.
DETECTED = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# An encoding must fit the whole file, but only this many characters are judged for how natural they look.
# With more, unusual characters make valid UTF-8 lose to Windows-1252. With fewer, UTF-16 wins by mistake.
SAMPLE_LENGTH = 32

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
        match = from_bytes(
            data, steps=1, chunk_size=SAMPLE_LENGTH, cp_isolation=DETECTED, preemptive_behaviour=False
        ).best()
        if match is not None and (match.bom or match.encoding in ("ascii", "utf_8")):
            return str(match)
        self.was_needed = True
        if self.encoding:
            return self._text_as_chosen(data, name, self.encoding)
        if match is None:
            raise InputError(
                f"{name} is not UTF-8, and its encoding cannot be told. Unless it is damaged, {self.remedy}."
            )
        if name not in self.notes:
            reading = f"read as {_title(match.encoding)}{_example(str(match))}"
            self.notes[name] = f"{name} was {reading}. If that is wrong, {self.remedy}."
            self.on_note(self.notes[name])
        return str(match)

    def _text_as_chosen(self, data: bytes, name: str, encoding: str) -> str:
        try:
            return data.decode(encoding)
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{name}, line {line}: this is not {_title(encoding)} text. Choose another encoding."
            ) from error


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


def _title(encoding: str) -> str:
    return ENCODINGS.get(codecs.lookup(encoding).name, encoding)


def _example(text: str) -> str:
    """Quote the words around the first character that depends on the encoding."""
    if not (found := _NOT_ASCII.search(text)):
        return ""
    before = text[max(0, found.start() - 15) : found.end()].splitlines()[-1]
    after = text[found.start() : found.start() + 25].splitlines()[0][1:]
    return f", as in “{''.join(filter(str.isprintable, before + after)).strip()}”"
