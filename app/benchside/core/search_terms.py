"""Reads what a person typed as terms to search for, and marks them in a text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from benchside.core.text import normal_form

MIN_PREFIX = 3  # A shorter beginning matches so many words that it finds nothing of use.
SNIPPET_LENGTH, SNIPPET_LEAD = 240, 60

_QUOTES = '"“”„«»「」'
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}]+)")
_WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    r"\U00020000-\U0003ffff]"
)


class Term(NamedTuple):
    """Words that must follow each other."""

    text: str
    is_prefix: bool = False
    is_substring: bool = False  # for scripts in which the databases cannot tell where a word begins


class Piece(NamedTuple):
    text: str
    marked: bool


def parse(typed: str) -> list[Term]:
    """Quotation marks make a phrase. Any other punctuation only separates words."""
    terms = []
    for phrase, bare in _TERM.findall(normal_form("NFC", typed)):
        words = _WORD.findall(text := phrase or bare)
        if words and _UNSPACED.search(text):
            terms.append(Term(text.strip(), is_substring=True))
        elif words:
            is_prefix = not phrase and len(words) == 1 and len(words[0]) >= MIN_PREFIX
            terms.append(Term(" ".join(words), is_prefix))
    return list(dict.fromkeys(terms))


def snippet(text: str, terms: Sequence[Term]) -> list[Piece]:
    """The text, or the part of a long one around its first match."""
    folded = "".join(map(_fold, text))
    origins = [index for index, character in enumerate(text) for _ in _fold(character)] + [len(text)]
    longest_first = sorted(terms, key=lambda term: -len(term.text))
    matches = re.finditer("|".join(map(_pattern, longest_first)), folded)
    marks = [(origins[match.start()], origins[match.end()]) for match in matches]
    start = max(0, min(marks[0][0] - SNIPPET_LEAD, len(text) - SNIPPET_LENGTH)) if marks else 0
    if start:
        start = max(start, text.find(" ", start, marks[0][0]) + 1)
    end = start + SNIPPET_LENGTH
    pieces, position = [Piece("…" if start else "", False)], start
    for first, last in marks:
        if first < end:
            pieces += [Piece(text[position:first], False), Piece(text[first:last], True)]
            position = last
    pieces.append(Piece(text[position:end] + ("…" if max(position, end) < len(text) else ""), False))
    return [piece for piece in pieces if piece.text]


def _pattern(term: Term) -> str:
    folded = "".join(map(_fold, term.text))
    if term.is_substring:
        return re.escape(folded)
    words = r"[\W_]+".join(map(re.escape, folded.split()))
    return rf"(?<![^\W_]){words}" + (r"[^\W_]*" if term.is_prefix else r"(?![^\W_])")


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    """Lower case, and without its accents if it is a Latin letter, as in the index."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", character))
    folded = (plain if plain.isascii() else character).casefold()
    return folded if len(folded) <= 1 else character.lower()[0]
