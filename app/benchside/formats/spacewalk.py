"""Spacewalk-18's files. Most are an object with a list for each video, and count frames at 29.97 a second."""

import csv
import io
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from benchside.analysis.items import Period
from benchside.errors import InputError
from benchside.formats.cells import inert
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.problems import MAX_OPTIONS, Problem
from benchside.formats.records import Record, as_whole, records, refuse_repeats
from benchside.formats.text import normalise
from benchside.formats.times import MAX_HOURS
from benchside.formats.transcript import TranscriptLine
from benchside.wording import counted

T = TypeVar("T")

FPS = 29.97
ANNOTATION, STEPS, SPLIT = "annotation.json", "steps.json", "split.json"
UNAVAILABLE, IRRELEVANT = -1, 0
UNTYPED = "other"
_FRAMES = round(MAX_HOURS * 3600 * FPS)


class Segment(NamedTuple):
    start: int
    end: int
    label: int


class Sample(NamedTuple):
    frame: int
    label: int


class Triplet(NamedTuple):
    query: int
    candidates: tuple[int, int]
    label: int  # which candidate is in the query's step


def read_steps(data: bytes, name: str) -> dict[str, list[str]]:
    """Each video's captions, by label."""
    steps = _by_video(data, name, lambda _, row: normalise(row.filled_text("caption")))
    for video, captions in steps.items():
        if len(captions) > MAX_OPTIONS:
            raise InputError(f"{name}, {video}: there are {len(captions)} steps. Keep at most {MAX_OPTIONS}.")
    return steps


def write_steps(steps: Mapping[str, Sequence[str]]) -> bytes:
    return _write(steps, lambda index, caption: {"index": index, "caption": caption, "transcript": caption})


def read_annotation(data: bytes, name: str, steps: Mapping[str, Sequence[str]]) -> dict[str, list[Segment]]:
    def segment(video: str, row: Record) -> Segment:
        start, end = (row.whole(key, _FRAMES) for key in ("frame_start", "frame_end"))
        if end < start:
            raise row.error(f"“frame_end” ({end}) is before “frame_start” ({start}). Correct one.")
        return Segment(start, end, _label(row, steps, video, UNAVAILABLE))

    return {video: sorted(own) for video, own in _by_video(data, name, segment).items()}


def write_annotation(annotation: Mapping[str, Sequence[Segment]]) -> bytes:
    def fields(_: int, each: Segment) -> dict[str, Any]:
        times = {"video_start": each.start / FPS, "video_end": each.end / FPS}
        return times | {"frame_start": each.start, "frame_end": each.end, "label": each.label}

    return _write(annotation, fields)


def read_split(data: bytes, name: str) -> dict[str, str]:
    """Each video's split."""
    document = Record(read_json(data, name), name)
    return {video: split for split in document.names() for video in document.texts(split)}


def read_samples(data: bytes, name: str, steps: Mapping[str, Sequence[str]]) -> dict[str, list[Sample]]:
    def sample(video: str, row: Record) -> Sample:
        return Sample(row.whole("frame_index", _FRAMES), _label(row, steps, video, IRRELEVANT))

    return _by_video(data, name, sample)


def write_samples(samples: Mapping[str, Sequence[Sample]]) -> bytes:
    def fields(place: int, each: Sample) -> dict[str, Any]:
        return {"timestamp": each.frame / FPS, "frame_index": each.frame, "label": each.label, "id": place}

    return _write(samples, fields)


def read_triplets(data: bytes, name: str) -> dict[str, list[Triplet]]:
    def triplet(_: str, row: Record) -> Triplet:
        frames = row.require("candidate_frame_indices")
        match isinstance(frames, list) and [as_whole(each, _FRAMES) for each in frames]:
            case [int(one), int(other)]:
                query = row.whole("query_frame_index", _FRAMES)
                return Triplet(query, (one, other), row.whole("label", 2))
        raise row.wrong("candidate_frame_indices", "two frame numbers")

    return _by_video(data, name, triplet)


def write_triplets(triplets: Mapping[str, Sequence[Triplet]]) -> bytes:
    def fields(place: int, each: Triplet) -> dict[str, Any]:
        frames = {"query_frame_index": each.query, "candidate_frame_indices": each.candidates}
        return frames | {"label": each.label, "id": place}

    return _write(triplets, fields)


def read_questions(data: bytes, name: str) -> list[Problem]:
    rows = records(read_json(data, name), name)
    problems = [_read_question(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (each.id for each in problems), "question_id")
    return problems


def write_transcript(lines: Sequence[TranscriptLine]) -> bytes:
    """In the benchmark's Windows-1252, unless that would lose a character."""
    out = io.StringIO()
    rows = ((inert(line.text), line.start, line.end) for line in lines)
    csv.writer(out).writerows([("Sentence", "Global start", "Global end"), *rows])
    try:
        return out.getvalue().encode("cp1252")
    except UnicodeEncodeError:
        return out.getvalue().encode("utf-8-sig")


def paired(predictions: object, problems: Sequence[Problem], place: str) -> list[tuple[Any, Problem, str]]:
    """Predictions go by order alone. Each comes with its problem and its place in the file."""
    if not isinstance(predictions, list):
        raise InputError(f"{place}: this should be a list in […], with a prediction for each sample.")
    if len(predictions) != len(problems):
        raise InputError(
            f"{place}: this has {counted(len(predictions), 'prediction')} for "
            f"{counted(len(problems), 'sample')}. Give each one, or null, in the ground truth's order."
        )
    places = (f"{place}, row {number}" for number in range(1, len(problems) + 1))
    return list(zip(predictions, problems, places, strict=True))


def write_predictions(predictions: object) -> bytes:
    return f"{json.dumps(predictions)}\n".encode()


def _read_question(row: Record, position: int) -> Problem:
    options, window = tuple(row.texts("options")), Period(*row.interval("video_start", "video_end"))
    if not 2 <= len(options) <= 26 or len(options) != len(row.get("options")):
        raise row.wrong("options", "a list of 2 to 26 texts, none of them empty")
    return Problem(
        video=row.identifier("video_id"),
        id=row.identifier("question_id"),
        group=normalise(row.optional_text("type") or "") or UNTYPED,
        question=row.filled_text("question"),
        options=options,
        key=row.whole("answer", len(options)),
        position=position,
        cluster=str(window),
        window=window,
        extra=row.unread(),
    )


def _label(row: Record, steps: Mapping[str, Sequence[str]], video: str, least: int) -> int:
    if video not in steps:
        raise row.error(f"{STEPS} lists no steps for this video. Add them.")
    return row.whole("label", len(steps[video]), least)


def _by_video(data: bytes, name: str, read: Callable[[str, Record], T]) -> dict[str, list[T]]:
    document = Record(read_json(data, name), name)
    return {video: [read(video, row) for row in document.records(video)] for video in document.names()}


def _write(lists: Mapping[str, Sequence[T]], fields: Callable[[int, T], dict[str, Any]]) -> bytes:
    return write_json({video: [fields(*each) for each in enumerate(own)] for video, own in lists.items()})
