"""The JSON of speech recognisers: whisper.cpp, Transformers, Amazon Transcribe, Deepgram and AssemblyAI."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse, pairwise
from typing import Any

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS
from benchside.formats.recognized_speech import Speech, from_utterances, from_words, starts_word
from benchside.formats.records import JsonRecord, records
from benchside.formats.transcript_document import TranscriptDocument

_SPECIAL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>")
_MAX_WORD_SECONDS = 1.5  # on average
_MIN_WORD_MILLISECONDS = 100
_MAX_OVERLAP_SECONDS = 10


def speech_reader(document: object) -> Callable[[Any, str], TranscriptDocument] | None:
    """Return the reader for a recogniser's JSON. Whisper's own is read with Benchside's."""
    match document:
        case {"segments": [_, *_]}:
            return None
        case {"transcription": list()}:
            return _read_whisper_cpp
        case {"chunks": list(), "text": _} | {"chunks": [{"timestamp": _}, *_]}:
            return _read_transformers
        case [{"timestamp": list(), "text": _}, *_]:
            return _read_transformers
        case {"results": {"transcripts": list()} | {"items": list()}}:
            return _read_amazon
        case {"results": {"channels": list()} | {"utterances": list()}}:
            return _read_deepgram
        case {"audio_url": _, "status": _} | {"audio_duration": _, "confidence": _}:
            return _read_assemblyai
        case {"utterances": [{"confidence": _}, *_] as rows} | ([{"confidence": _}, *_] as rows) if (
            in_milliseconds(rows)
        ):
            return _read_assemblyai
        case {"words": [{"start": _}, *_] as rows}:
            return _read_assemblyai if in_milliseconds(rows) else _read_words
    return None


def read_speech(row: JsonRecord, *text_keys: str, per_second: int = 1) -> Speech:
    """Read an utterance or a word with `start` and `end`, whose text is under the first key that it has."""
    key = next((key for key in text_keys if row.get(key) is not None), text_keys[0])
    start, end = (_time(row, key, per_second) for key in ("start", "end"))
    return Speech(row.text(key), start, end, _speaker(row, "speaker", "speaker_id", "channel"), row.place)


def _read_whisper_cpp(document: Any, name: str) -> TranscriptDocument:
    def read(row: JsonRecord) -> Speech:
        key, per_second = ("offsets", 1000) if row.get("offsets") else ("timestamps", 1)
        times = [_time(row.record(key), edge, per_second) for edge in ("from", "to")]
        return Speech(row.text("text"), times[0], times[1], _speaker(row, "speaker"), row.place)

    def with_words(row: JsonRecord) -> Speech:
        segment = read(row)
        tokens = [each for each in _rows(row, "tokens") if not _SPECIAL_TOKEN.fullmatch(each.text("text"))]
        timed = [read(token) for token in tokens] if all(token.get("offsets") for token in tokens) else []
        # With voice detection, tokens are timed on a clock that leaves out the silences.
        fit = all((segment.start or 0) - 1 <= (each.start or 0) <= (segment.end or 0) + 1 for each in timed)
        return segment._replace(words=list(_join_tokens(timed)) if fit else ())

    rows = JsonRecord(document, name).records("transcription")
    return _from_pieces("whisper.cpp JSON", [with_words(row) for row in rows])


def _read_transformers(document: Any, name: str) -> TranscriptDocument:
    def read(row: JsonRecord) -> Speech:
        if not isinstance(pair := row.require("timestamp"), list) or len(pair) != 2:
            raise row.wrong_value("timestamp", "a start and an end, such as [1.5, 4.0]")
        times = JsonRecord({"start": pair[0], "end": pair[1]}, f"{row.place}, timestamp")
        start, end = _time(times, "start"), _time(times, "end")
        return Speech(row.text("text"), start, end, _speaker(row, "speaker"), row.place)

    if isinstance(document, list):
        rows = records(document, name)
    else:  # insanely-fast-whisper repeats the chunks with their speakers.
        rows = _rows(top := JsonRecord(document, name), "speakers") or top.records("chunks")
    chunks = [read(row) for row in rows]
    for before, chunk in pairwise(chunks):
        reached = (before.end if chunk.start == 0 else None) or before.start or 0
        if chunk.start is not None and chunk.start < reached - _MAX_OVERLAP_SECONDS:
            raise InputError(
                f"{chunk.place}: the time goes back from {reached} s to {chunk.start} s. "
                "Some versions of Transformers count from 0 every 30 s. Run it again with chunk_length_s=30."
            )
    return _from_pieces("Transformers JSON", chunks)


def _read_amazon(document: Any, name: str) -> TranscriptDocument:
    results = JsonRecord(document, name).record("results")
    # Older files name speakers only in this list.
    turns = _rows(results.record("speaker_labels"), "segments") if results.get("speaker_labels") else []
    turns.sort(key=lambda turn: turn.seconds("start_time"))
    starts = [turn.seconds("start_time") for turn in turns]

    def words(part: JsonRecord) -> list[Speech]:
        found: list[Speech] = []
        marks: list[list[str]] = [[]]
        for item in part.records("items"):
            content = "".join(best.text("content") for best in item.records("alternatives")[:1])
            if item.get("type") == "punctuation":
                marks[-1].append(content)
                continue
            start = item.seconds("start_time")
            turn = turns[max(bisect_right(starts, start) - 1, 0)] if turns else item
            speaker = _speaker(item, "speaker_label") or _speaker(turn, "speaker_label")
            speaker = speaker or _speaker(part, "channel_label")
            found.append(Speech(content, start, _time(item, "end_time"), speaker))
            marks.append([])
        return [
            word._replace(text="".join([*filter(_opens, before), word.text, *filterfalse(_opens, after)]))
            for word, (before, after) in zip(found, pairwise(marks), strict=True)
        ]

    channels = _rows(results.record("channel_labels"), "channels") if results.get("channel_labels") else []
    return from_words("Amazon Transcribe", *map(words, channels or [results]))


def _read_deepgram(document: Any, name: str) -> TranscriptDocument:
    results = JsonRecord(document, name).record("results")
    channels = _rows(results, "channels")

    def named(speech: Speech, row: JsonRecord, channel: object) -> Speech:
        """Each channel numbers its own speakers from 0."""
        names = [f"Channel {channel}" if len(channels) > 1 else None, _speaker(row, "speaker")]
        return speech._replace(speaker=", ".join(filter(None, names)) or None)

    def words(part: JsonRecord, channel: object) -> list[Speech]:
        return [
            named(read_speech(row, "punctuated_word", "word"), row, channel) for row in _rows(part, "words")
        ]

    def utterance(row: JsonRecord) -> Speech:
        channel = row.get("channel")
        return named(read_speech(row, "transcript"), row, channel)._replace(words=words(row, channel))

    if utterances := _rows(results, "utterances"):
        return from_utterances("Deepgram", map(utterance, utterances))
    best = (
        words(first, n) for n, channel in enumerate(channels) for first in _rows(channel, "alternatives")[:1]
    )
    return from_words("Deepgram", *best)


def _read_assemblyai(document: Any, name: str) -> TranscriptDocument:
    def read(rows: list[JsonRecord]) -> list[Speech]:
        return [read_speech(row, "text", per_second=1000) for row in rows]

    if isinstance(document, list):
        has_words = any(" " in row.text("text") or row.get("words") for row in records(document, name))
        document = {"utterances" if has_words else "words": document}
    top = JsonRecord(document, name)
    if (status := top.optional_text("status") or "completed") != "completed":
        cause = normalise(top.optional_text("error") or status)[:200]
        raise top.error(f"AssemblyAI did not finish this transcript ({cause}). Save it once it is completed.")
    if rows := _rows(top, "utterances") or _rows(top, "sentences") or _rows(top, "paragraphs"):
        spoken = (
            each._replace(words=read(_rows(row, "words"))) for each, row in zip(read(rows), rows, strict=True)
        )
        return from_utterances("AssemblyAI", spoken)
    return from_words("AssemblyAI", read(_rows(top, "words")))


def _read_words(document: Any, name: str) -> TranscriptDocument:
    """OpenAI's service, among others, can give words with no segments."""
    rows = JsonRecord(document, name).records("words")
    return from_words("Timed words", [read_speech(row, "word", "text") for row in rows])


def _from_pieces(format_name: str, pieces: list[Speech]) -> TranscriptDocument:
    """Asked for word times, whisper.cpp and Transformers write each word where a segment would be."""
    filled = [each for each in pieces if each.text.strip()]
    seconds = sum((each.end or each.start or 0) - (each.start or 0) for each in filled)
    are_single = len(filled) > 1 and all(len(each.text.split()) == 1 for each in filled)
    are_words = are_single and seconds < _MAX_WORD_SECONDS * len(filled)
    return (from_words if are_words else from_utterances)(format_name, filled)


def _join_tokens(tokens: Sequence[Speech]) -> Iterator[Speech]:
    """A token with no space before it continues a word, except in scripts that have no spaces."""
    firsts = [n for n, token in enumerate(tokens) if not n or starts_word(token.text)]
    for first, stop in pairwise([*firsts, len(tokens)]):
        text = "".join(token.text for token in tokens[first:stop])
        yield Speech(text, tokens[first].start, tokens[stop - 1].end)


def in_milliseconds(rows: Sequence[Any]) -> bool:
    """Tell whether the times are whole numbers at which each word would take far too long as seconds."""
    length = words = 0
    for row in rows[:100]:
        match row:
            case {"start": int(start), "end": int(end), "text": str(text)} if "id" not in row:
                length, words = length + end - start, words + len(text.split())
            case _:
                return False
    return length > _MIN_WORD_MILLISECONDS * max(words, 1)


def _opens(mark: str) -> bool:
    return mark in ("¿", "¡")


def _rows(row: JsonRecord, key: str) -> list[JsonRecord]:
    return row.records(key) if row.get(key) else []


def _time(row: JsonRecord, key: str, per_second: int = 1) -> float | None:
    if row.get(key) is None:
        return None
    if per_second == 1:
        return round(row.seconds(key), 3)
    return row.integer(key, stop=MAX_HOURS * 3600 * per_second) / per_second


def _speaker(row: JsonRecord, *keys: str) -> str | None:
    """Return the first of the keys that is filled in. A bare number becomes a name, as in “Speaker 0”."""
    for key in keys:
        if (name := normalise(row.optional_text(key) or "")) not in ("", "?"):
            return f"{key.partition('_')[0].title()} {name}" if name.isdecimal() else name
    return None
