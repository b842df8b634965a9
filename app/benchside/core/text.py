"""Normalises text."""

import re
import unicodedata
from typing import Literal

MAX_MARKS = 30

# This matches terminal colour codes, control characters and other characters that show nothing.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff]"
)
# Combining marks are neither ASCII nor letters, apart from the two voicing marks of half-width kana.
_POSSIBLE_MARKS = re.compile(rf"(?:[^\w\0-\x7f]|[\uff9e\uff9f]){{{MAX_MARKS + 1},}}+")
_GRAPHEME_JOINER = "\u034f"


def strip_invisible(text: str) -> str:
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def normalise(text: str) -> str:
    """NFC on one line with single spaces. Joiners and direction marks stay, since they carry meaning."""
    return normal_form("NFC", " ".join(strip_invisible(text).split()))


def name_order(name: str) -> str:
    """Sorts as people expect: “Run 2” before “Run 10”, and “Éluat” among the Es."""
    plain = re.sub(r"[\u0300-\u036f]", "", normal_form("NFD", name.casefold()))
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), plain)


def normal_form(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """Use this in place of `unicodedata.normalize`, which sorts a run of marks in quadratic time.

    An invisible joiner is put after every 30 marks in a row, as in Unicode's Stream-Safe Text Format.
    """
    return text if text.isascii() else unicodedata.normalize(form, _POSSIBLE_MARKS.sub(_divide_marks, text))


def _divide_marks(run: re.Match[str]) -> str:
    characters, marks = [], 0
    for character in run[0]:
        marks = marks + 1 if unicodedata.combining(unicodedata.normalize("NFKD", character)[0]) else 0
        if marks > MAX_MARKS:
            characters.append(_GRAPHEME_JOINER)
            marks = 1
        characters.append(character)
    return "".join(characters)
