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
CaptionsByVideo = Mapping[str, Sequence[str]]

FPS = 29.97
ANNOTATION_FILE, STEPS_FILE, SPLIT_FILE = "annotation.json", "steps.json", "split.json"
UNAVAILABLE, IRRELEVANT = -1, 0
DEFAULT_GROUP = "other"
_MAX_FRAMES = round(MAX_HOURS * 3600 * FPS)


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
    label: int  # the index of the candidate that is in the same step as the query


def read_steps(data: bytes, name: str) -> dict[str, list[str]]:
    """Return each video's step captions. A label is an index into them."""
    steps = _read_by_video(data, name, lambda _, row: normalise(row.filled_text("caption")))
    for video, captions in steps.items():
        if len(captions) > MAX_OPTIONS:
            raise InputError(f"{name}, {video}: there are {len(captions)} steps. Keep at most {MAX_OPTIONS}.")
    return steps


def write_steps(steps: CaptionsByVideo) -> bytes:
    return _write_by_video(
        steps, lambda index, caption: {"index": index, "caption": caption, "transcript": caption}
    )


def read_annotation(data: bytes, name: str, steps: CaptionsByVideo) -> dict[str, list[StepSegment]]:
    def segment(video: str, row: JsonRecord) -> StepSegment:
        start, end = (row.integer(key, _MAX_FRAMES) for key in ("frame_start", "frame_end"))
        if end < start:
            raise row.error(f"“frame_end” ({end}) is before “frame_start” ({start}). Correct one.")
        return StepSegment(start, end, _read_label(row, steps, video, UNAVAILABLE))

    return {video: sorted(segments) for video, segments in _read_by_video(data, name, segment).items()}


def write_annotation(annotation: Mapping[str, Sequence[StepSegment]]) -> bytes:
    def fields(_: int, segment: StepSegment) -> dict[str, Any]:
        times = {"video_start": segment.start / FPS, "video_end": segment.end / FPS}
        return times | {"frame_start": segment.start, "frame_end": segment.end, "label": segment.label}

    return _write_by_video(annotation, fields)


def read_split(data: bytes, name: str) -> dict[str, str]:
    """Map each video to the name of its split."""
    document = JsonRecord(read_json(data, name), name)
    return {video: split for split in document.names() for video in document.texts(split)}


def read_samples(data: bytes, name: str, steps: CaptionsByVideo) -> dict[str, list[StepSample]]:
    def sample(video: str, row: JsonRecord) -> StepSample:
        return StepSample(row.integer("frame_index", _MAX_FRAMES), _read_label(row, steps, video, IRRELEVANT))

    return _read_by_video(data, name, sample)


def write_samples(samples: Mapping[str, Sequence[StepSample]]) -> bytes:
    def fields(i: int, sample: StepSample) -> dict[str, Any]:
        return {"timestamp": sample.frame / FPS, "frame_index": sample.frame, "label": sample.label, "id": i}

    return _write_by_video(samples, fields)


def read_triplets(data: bytes, name: str) -> dict[str, list[RetrievalTriplet]]:
    def triplet(_: str, row: JsonRecord) -> RetrievalTriplet:
        frames = row.require("candidate_frame_indices")
        match isinstance(frames, list) and [as_whole(each, _MAX_FRAMES) for each in frames]:
            case [int(one), int(other)]:
                query = row.integer("query_frame_index", _MAX_FRAMES)
                return RetrievalTriplet(query, (one, other), row.integer("label", 2))
        raise row.wrong_value("candidate_frame_indices", "two frame numbers")

    return _read_by_video(data, name, triplet)


def write_triplets(triplets: Mapping[str, Sequence[RetrievalTriplet]]) -> bytes:
    def fields(index: int, triplet: RetrievalTriplet) -> dict[str, Any]:
        frames = {"query_frame_index": triplet.query, "candidate_frame_indices": triplet.candidates}
        return frames | {"label": triplet.label, "id": index}

    return _write_by_video(triplets, fields)


def read_questions(data: bytes, name: str) -> list[BenchmarkQuestion]:
    rows = records(read_json(data, name), name)
    questions = [_read_question(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (question.id for question in questions), "question_id")
    return questions


def write_transcript(lines: Sequence[TranscriptLine]) -> bytes:
    """Write the CSV in the benchmark's own encoding, Windows-1252, unless that would lose a character."""
    rows = ((line.text, line.start, line.end) for line in lines)
    text = escaped_csv([("Sentence", "Global start", "Global end"), *rows])
    try:
        return text.encode("cp1252")
    except UnicodeEncodeError:
        return text.encode("utf-8-sig")


def pair_predictions(
    predictions: object, questions: Sequence[BenchmarkQuestion], place: str
) -> list[tuple[Any, BenchmarkQuestion, str]]:
    """Pair predictions with questions by order, and give each its place in the file for messages."""
    if not isinstance(predictions, list):
        raise InputError(f"{place}: this should be a list in […], with a prediction for each sample.")
    if len(predictions) != len(questions):
        raise InputError(
            f"{place}: this has {counted(len(predictions), 'prediction')} for "
            f"{counted(len(questions), 'sample')}. Give each one, or null, in the ground truth's order."
        )
    places = (f"{place}, row {number}" for number in range(1, len(questions) + 1))
    return list(zip(predictions, questions, places, strict=True))


def write_predictions(predictions: object) -> bytes:
    return f"{json.dumps(predictions)}\n".encode()


def _read_question(row: JsonRecord, position: int) -> BenchmarkQuestion:
    options, window = tuple(row.texts("options")), Period(*row.interval("video_start", "video_end"))
    if not 2 <= len(options) <= 26 or len(options) != len(row.get("options")):
        raise row.wrong_value("options", "a list of 2 to 26 texts, none of them empty")
    return BenchmarkQuestion(
        video=row.identifier("video_id"),
        id=row.identifier("question_id"),
        group=normalise(row.optional_text("type") or "") or DEFAULT_GROUP,
        question=row.filled_text("question"),
        options=options,
        key=row.integer("answer", len(options)),
        position=position,
        cluster=str(window),
        window=window,
        extra=row.unread(),
    )


def _read_label(row: JsonRecord, steps: CaptionsByVideo, video: str, minimum: int) -> int:
    if video not in steps:
        raise row.error(f"{STEPS_FILE} lists no steps for this video. Add them.")
    return row.integer("label", len(steps[video]), minimum)


def _read_by_video(data: bytes, name: str, read: Callable[[str, JsonRecord], T]) -> dict[str, list[T]]:
    document = JsonRecord(read_json(data, name), name)
    return {video: [read(video, row) for row in document.records(video)] for video in document.names()}


def _write_by_video(lists: Mapping[str, Sequence[T]], fields: Callable[[int, T], dict[str, Any]]) -> bytes:
    return write_json({video: [fields(*pair) for pair in enumerate(rows)] for video, rows in lists.items()})
