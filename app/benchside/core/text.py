"""Decodes text files and normalises text."""

import codecs
import re
import unicodedata

from benchside.core.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_LINE_END = re.compile(r"\r\r?\n|\r")
# This matches terminal colour codes, control characters and other characters that show nothing.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff]"
)
# Western languages never have this many accented letters in a row; Cyrillic or Chinese bytes do.
_NOT_WESTERN = re.compile(rb"[\xa1-\xff]{6}")


def decode(data: bytes, name: str) -> str:
    """Read UTF-8, UTF-16 or Windows-1252. Every line of the result ends in `\\n`."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: the text is damaged, or in an encoding that Benchside does not read. "
            "Save it again as UTF-8."
        ) from error
    # Old tools pad a file with zero bytes, or end it with Ctrl-Z.
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    return _LINE_END.sub("\n", text) if "\r" in text else text


def encoding_of(data: bytes) -> str:
    """The likeliest encoding of a file, or of its first part."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:4096].rstrip(b"\0")
    even_zeros, odd_zeros = head[::2].count(0), head[1::2].count(0)
    if max(even_zeros, odd_zeros) > len(head) // 16:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    return "cp1252" if _is_windows_1252(data) else "utf-8"


def strip_invisible(text: str) -> str:
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def normalise(text: str) -> str:
    """NFC on one line with single spaces. Joiners and direction marks stay, since they carry meaning."""
    return unicodedata.normalize("NFC", " ".join(strip_invisible(text).split()))


def _is_windows_1252(data: bytes) -> bool:
    """UTF-8 with a few bad bytes is damaged UTF-8: another encoding would garble all the rest."""
    valid = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(valid.encode())
    if not stray_bytes:
        return False
    multibyte_characters = len(valid) - len(valid.encode("ascii", "ignore"))
    return stray_bytes > multibyte_characters and not _NOT_WESTERN.search(data)
