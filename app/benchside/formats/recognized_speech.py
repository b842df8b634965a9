"""Turns what a speech recogniser reports, as utterances or only as words, into a transcript's lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.formats.lines import (
    SpokenWord,
    Times,
    TranscriptLine,
    backward_note,
    locate_words,
    sort_and_number,
    speech_note,
    spoken_end,
)
from benchside.formats.sentences import MAX_LINE_CHARACTERS, RecognizedWord, lines_of_words
from benchside.formats.transcript_document import TranscriptDocument

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]{2}")


class Speech(NamedTuple):
    """An utterance or a word. Recognisers leave out some times, such as the end of the last."""

    text: str
    start: float | None
    end: float | None
    speaker: str | None = None
    place: str = ""
    words: Sequence["Speech"] = ()


def from_utterances(format_name: str, utterances: Iterable[Speech]) -> TranscriptDocument:
    """An utterance is a line. One that is long, or has several speakers, is divided into sentences."""
    spoken = [each._replace(text=text) for each in utterances if (text := normalise(each.text))]
    lines = []
    for utterance, bounds in zip(spoken, fill_times(spoken), strict=True):
        words = locate_words(spoken_words(utterance.words), utterance.text, bounds)
        line = TranscriptLine(*bounds, utterance.text, utterance.speaker, words=words)
        if words and len({word.speaker for word in utterance.words} - {None}) > 1:
            lines += from_words(format_name, utterance.words).lines
        else:
            lines += _sentences(line) if words and len(line.text) > MAX_LINE_CHARACTERS else [line]
    return TranscriptDocument(format_name, sort_and_number(lines), notes=time_notes(spoken))


def from_words(format_name: str, *channels: Iterable[Speech]) -> TranscriptDocument:
    """Each sentence of each speaker is a line."""
    lines = []
    for channel in channels:
        words = [word for word in channel if normalise(word.text)]
        timed = zip(words, _spaced([word.text for word in words]), fill_times(words), strict=True)
        for speaker, turn in groupby(timed, lambda each: each[0].speaker):
            sentences = lines_of_words([RecognizedWord(text, *times) for _, text, times in turn])
            lines += [replace(line, speaker=speaker) for line in sentences]
    return TranscriptDocument(format_name, sort_and_number(lines))


def fill_times(spoken: Sequence[Speech]) -> list[Times]:
    """Speech with no start follows what came before it, and with no end lasts until the next begins."""
    if spoken and all(each.start is None for each in spoken):
        raise InputError(f"{spoken[0].place}: the speech has no times. Transcribe it again with timestamps.")
    times, end = [], 0.0
    for each, following in pairwise([*spoken, Speech("", None, None)]):
        start = end if each.start is None else each.start
        stated = following.start if each.end is None else each.end
        end = spoken_end(start, each.text) if stated is None else max(start, stated)
        times.append((start, end))
    return times


def time_notes(spoken: Sequence[Speech]) -> list[str]:
    backward = [each.place for each in spoken if each.end is not None and each.end < (each.start or 0)]
    untimed = [each.place for each in spoken if None in (each.start, each.end)]
    return backward_note(backward) + speech_note(untimed, "lacks a start or an end", "It is estimated.")


def spoken_words(words: Iterable[Speech]) -> list[SpokenWord]:
    return [
        (text, None if word.start is None or word.end is None else (word.start, max(word.start, word.end)))
        for word in words
        if (text := normalise(word.text))
    ]


def starts_word(token: str) -> bool:
    first = token[:1]
    return first == " " or (first.isalpha() and bool(_UNSPACED.match(2 * first)))


def _spaced(words: list[str]) -> Iterator[str]:
    """Whisper's words bring their own spaces, since it splits “X-ray”. Other recognisers' have none."""
    has_spaces = any(word[0] == " " for word in words[1:])
    for before, word in pairwise(["", *words]):
        is_joined = word[0] != " " if has_spaces else _UNSPACED.match(before[-1:] + word[0])
        yield normalise(word) if is_joined else f" {normalise(word)}"


def _sentences(line: TranscriptLine) -> list[TranscriptLine]:
    cuts = [0, *(word.offset for word in line.words[1:]), len(line.text)]
    words = [
        RecognizedWord((" " if line.text[a - 1 : a] == " " else "") + line.text[a:b].rstrip(), *word[2:])
        for word, (a, b) in zip(line.words, pairwise(cuts), strict=True)
    ]
    return [replace(sentence, speaker=line.speaker) for sentence in lines_of_words(words)]
