"""Groups timed words into lines: one sentence each, split again where it is too long to read."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from benchside.core.text import normal_form
from benchside.formats.lines import TranscriptLine, Word

MAX_LINE_CHARACTERS = 200
LONG_PAUSE_SECONDS = 2.0
SENTENCE_END = re.compile(r"[.?!…。？！؟।][\"'”’»)」]*$")
ABBREVIATION = re.compile(r" ?(Mr|Mrs|Ms|Dr|Prof|St|Fig|vs|approx|e\.g|i\.e|[B-HJ-Z])\.")
CLAUSE_END = tuple(",;:，、；،")


class RecognizedWord(NamedTuple):
    """A word or part of one. Its text starts with a space where one comes before it."""

    text: str
    start: float
    end: float


def split_into_lines(pieces: Iterable[RecognizedWord], start: float, end: float) -> list[TranscriptLine]:
    """Times are kept in order, and between `start` and `end`."""
    return lines_of_words(_whole_words(_in_order(pieces, start, end)))


def lines_of_words(words: list[RecognizedWord]) -> list[TranscriptLine]:
    return [_make_line(part) for sentence in _sentences(words) for part in _split_long(sentence)]


def _in_order(pieces: Iterable[RecognizedWord], earliest: float, latest: float) -> Iterator[RecognizedWord]:
    for piece in pieces:
        start = min(max(round(piece.start, 3), earliest), latest)
        earliest = min(max(round(piece.end, 3), start), latest)
        yield RecognizedWord(piece.text, start, earliest)


def _whole_words(pieces: Iterable[RecognizedWord]) -> list[RecognizedWord]:
    words: list[RecognizedWord] = []
    spaced = False
    for piece in pieces:
        text = " ".join(piece.text.split())
        spaced = spaced or piece.text[:1].isspace()
        if not text:
            continue
        if words and not spaced and _continues(words[-1], piece):
            before = words.pop()
            words.append(RecognizedWord(before.text + text, before.start, piece.end))
        else:
            words.append(piece._replace(text=" " + text if spaced else text))
        spaced = False
    return [word._replace(text=normal_form("NFC", word.text)) for word in words]


def _continues(word: RecognizedWord, piece: RecognizedWord) -> bool:
    """Whisper splits “0.5” and “X-ray”. In scripts without spaces, a letter starts a word of its own."""
    return piece.start - word.end < LONG_PAUSE_SECONDS and unicodedata.category(piece.text[0]) != "Lo"


def _sentences(words: list[RecognizedWord]) -> list[list[RecognizedWord]]:
    breaks = [index for index, pair in enumerate(pairwise(words), 1) if _ends_sentence(*pair)]
    return [words[first:stop] for first, stop in pairwise([0, *breaks, len(words)])] if words else []


def _ends_sentence(word: RecognizedWord, following: RecognizedWord) -> bool:
    full_stop = SENTENCE_END.search(word.text) and not ABBREVIATION.fullmatch(word.text)
    return bool(full_stop) or following.start - word.end >= LONG_PAUSE_SECONDS


def _split_long(words: list[RecognizedWord]) -> list[list[RecognizedWord]]:
    if len(words) == 1 or sum(len(word.text) for word in words) <= MAX_LINE_CHARACTERS:
        return [words]

    def break_score(index: int) -> float:
        before = words[index - 1]
        off_centre = abs(index / len(words) - 0.5)
        return before.text.endswith(CLAUSE_END) + (words[index].start - before.end) - off_centre

    edge = max(len(words) // 4, 1)
    index = max(range(edge, len(words) - edge + 1), key=break_score)
    return _split_long(words[:index]) + _split_long(words[index:])


def _make_line(words: list[RecognizedWord]) -> TranscriptLine:
    text, placed = "", []
    for word in words:
        text = (text + word.text).lstrip()
        placed.append(Word(len(text) - len(word.text.lstrip()), len(text), word.start, word.end))
    start, end = min(word.start for word in words), max(word.end for word in words)
    return TranscriptLine(start, end, text, words=tuple(placed))
