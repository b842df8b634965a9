"""Spacewalk-18's files. Most are an object with a list for each video, and count frames at 29.97 a second."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS, Period
from benchside.core.wording import counted
from benchside.formats.benchmark_questions import MAX_OPTIONS, BenchmarkQuestion
from benchside.formats.formula_escaping import escaped_csv
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.lines import TranscriptLine
from benchside.formats.records import JsonRecord, as_whole, records, refuse_repeats

T = TypeVar("T")

FPS = 29.97
ANNOTATION_FILE, STEPS_FILE, SPLIT_FILE = "annotation.json", "steps.json", "split.json"
UNAVAILABLE, IRRELEVANT = -1, 0
UNTYPED = "other"
_FRAMES = round(MAX_HOURS * 3600 * FPS)


class StepSegment(NamedTuple):
    start: int
    end: int
    label: int


class StepSample(NamedTuple):
    frame: int
    label: int


class RetrievalTriplet(NamedTuple):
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


def read_annotation(
    data: bytes, name: str, steps: Mapping[str, Sequence[str]]
) -> dict[str, list[StepSegment]]:
    def segment(video: str, row: JsonRecord) -> StepSegment:
        start, end = (row.whole(key, _FRAMES) for key in ("frame_start", "frame_end"))
        if end < start:
            raise row.error(f"“frame_end” ({end}) is before “frame_start” ({start}). Correct one.")
        return StepSegment(start, end, _label(row, steps, video, UNAVAILABLE))

    return {video: sorted(own) for video, own in _by_video(data, name, segment).items()}


def write_annotation(annotation: Mapping[str, Sequence[StepSegment]]) -> bytes:
    def fields(_: int, each: StepSegment) -> dict[str, Any]:
        times = {"video_start": each.start / FPS, "video_end": each.end / FPS}
        return times | {"frame_start": each.start, "frame_end": each.end, "label": each.label}

    return _write(annotation, fields)


def read_split(data: bytes, name: str) -> dict[str, str]:
    """Each video's split."""
    document = JsonRecord(read_json(data, name), name)
    return {video: split for split in document.names() for video in document.texts(split)}


def read_samples(data: bytes, name: str, steps: Mapping[str, Sequence[str]]) -> dict[str, list[StepSample]]:
    def sample(video: str, row: JsonRecord) -> StepSample:
        return StepSample(row.whole("frame_index", _FRAMES), _label(row, steps, video, IRRELEVANT))

    return _by_video(data, name, sample)


def write_samples(samples: Mapping[str, Sequence[StepSample]]) -> bytes:
    def fields(place: int, each: StepSample) -> dict[str, Any]:
        return {"timestamp": each.frame / FPS, "frame_index": each.frame, "label": each.label, "id": place}

    return _write(samples, fields)


def read_triplets(data: bytes, name: str) -> dict[str, list[RetrievalTriplet]]:
    def triplet(_: str, row: JsonRecord) -> RetrievalTriplet:
        frames = row.require("candidate_frame_indices")
        match isinstance(frames, list) and [as_whole(each, _FRAMES) for each in frames]:
            case [int(one), int(other)]:
                query = row.whole("query_frame_index", _FRAMES)
                return RetrievalTriplet(query, (one, other), row.whole("label", 2))
        raise row.wrong("candidate_frame_indices", "two frame numbers")

    return _by_video(data, name, triplet)


def write_triplets(triplets: Mapping[str, Sequence[RetrievalTriplet]]) -> bytes:
    def fields(place: int, each: RetrievalTriplet) -> dict[str, Any]:
        frames = {"query_frame_index": each.query, "candidate_frame_indices": each.candidates}
        return frames | {"label": each.label, "id": place}

    return _write(triplets, fields)


def read_questions(data: bytes, name: str) -> list[BenchmarkQuestion]:
    rows = records(read_json(data, name), name)
    problems = [_read_question(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (each.id for each in problems), "question_id")
    return problems


def write_transcript(lines: Sequence[TranscriptLine]) -> bytes:
    """Write the CSV in the benchmark's own encoding, Windows-1252, unless that would lose a character."""
    rows = ((line.text, line.start, line.end) for line in lines)
    text = escaped_csv([("Sentence", "Global start", "Global end"), *rows])
    try:
        return text.encode("cp1252")
    except UnicodeEncodeError:
        return text.encode("utf-8-sig")


def pair_predictions(
    predictions: object, problems: Sequence[BenchmarkQuestion], place: str
) -> list[tuple[Any, BenchmarkQuestion, str]]:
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


def _read_question(row: JsonRecord, position: int) -> BenchmarkQuestion:
    options, window = tuple(row.texts("options")), Period(*row.interval("video_start", "video_end"))
    if not 2 <= len(options) <= 26 or len(options) != len(row.get("options")):
        raise row.wrong("options", "a list of 2 to 26 texts, none of them empty")
    return BenchmarkQuestion(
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


def _label(row: JsonRecord, steps: Mapping[str, Sequence[str]], video: str, least: int) -> int:
    if video not in steps:
        raise row.error(f"{STEPS_FILE} lists no steps for this video. Add them.")
    return row.whole("label", len(steps[video]), least)


def _by_video(data: bytes, name: str, read: Callable[[str, JsonRecord], T]) -> dict[str, list[T]]:
    document = JsonRecord(read_json(data, name), name)
    return {video: [read(video, row) for row in document.records(video)] for video in document.names()}


def _write(lists: Mapping[str, Sequence[T]], fields: Callable[[int, T], dict[str, Any]]) -> bytes:
    return write_json({video: [fields(*each) for each in enumerate(own)] for video, own in lists.items()})
