"""Tell from their content which of the files that a user names belong to a benchmark."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.files import read_file
from benchside.tasks.base import Benchmark, Dataset, json_key_pattern
from benchside.tasks.registry import BENCHMARKS

HEAD_BYTES = 2**16
MAX_FOLDER_DEPTH = 3
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".webm", ".avi")

_FENCE = re.compile(r"\A\s*```\w*")
_TRANSCRIPT_KEYS = json_key_pattern("start"), json_key_pattern("text")  # both together mark a transcript
_RECORDING_FILES = ("vqa.json", "transcripts/*.json", "annotations/label_annotations.json")


class BenchmarkFile(NamedTuple):
    task: Benchmark
    path: Path


@dataclass
class DetectedFiles:
    questions: list[BenchmarkFile] = field(default_factory=list)
    answers: list[BenchmarkFile] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    recordings: list[Path] = field(default_factory=list)  # recording folders among a benchmark's files


def detect_files(paths: Iterable[Path]) -> DetectedFiles:
    """A folder with any benchmark file is a benchmark's, unless it has recordings and no question files."""
    found, seen = DetectedFiles(), set()
    for path in paths:
        kinds = ((file, detect_benchmark(read_file(file, HEAD_BYTES))) for file in _json_files(path))
        matches = [(file, *kind) for file, kind in kinds if kind]
        if not matches or (
            recordings_in(path) and not any(holds_questions for *_, holds_questions in matches)
        ):
            found.others.append(path)
            continue
        found.recordings += recordings_in(path)
        for file, task, holds_questions in matches:
            if file.resolve() not in seen:
                seen.add(file.resolve())
                (found.questions if holds_questions else found.answers).append(BenchmarkFile(task, file))
    return found


def detect_benchmark(data: bytes) -> tuple[Benchmark, bool] | None:
    """Return the file's benchmark, and True if the file holds questions or False if it holds answers."""
    # The keys are ASCII, which every encoding spells alike but for zero bytes.
    text = _FENCE.sub("", data[:HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore"))
    if not text.lstrip().startswith(("[", "{")) or all(each.search(text) for each in _TRANSCRIPT_KEYS):
        return None
    for task in BENCHMARKS:
        if task.questions_pattern.search(text):
            return task, True
    return next(((task, False) for task in BENCHMARKS if task.answers_pattern.search(text)), None)


def read_datasets(questions: Sequence[BenchmarkFile]) -> list[Dataset]:
    return merge_datasets(each for task, path in questions for each in _datasets_in(task, path))


def merge_datasets(datasets: Iterable[Dataset]) -> list[Dataset]:
    """Merge the data sets that have the same title, since they make one project."""
    by_title: dict[str, Dataset] = {}
    for each in datasets:
        if (first := by_title.setdefault(each.title, each)) is each:
            continue
        for task, questions in each.questions.items():
            merged = first.questions.setdefault(task, [])
            known = {(question.group, question.id) for question in merged}
            if repeat := next((new for new in questions if (new.group, new.id) in known), None):
                raise InputError(
                    f"Two of these files have question {repeat.id} of {repeat.group}. Name only one."
                )
            merged += questions
        first.videos |= each.videos
        first.transcripts |= each.transcripts
        first.timelines |= each.timelines
        first.durations |= each.durations
    return list(by_title.values())


def questions_of_task(datasets: Iterable[Dataset], task: Benchmark) -> list[BenchmarkQuestion]:
    return [question for each in datasets for question in each.questions.get(task.name, [])]


def videos_in(folder: Path) -> dict[str, Path]:
    """Find videos at any depth, by name without suffix. Among those of one name, an MP4 is preferred."""
    videos = (each for each in folder.rglob("*") if each.suffix.lower() in VIDEO_SUFFIXES)
    found = [each for each in videos if _is_visible(each, folder)]
    found.sort(key=lambda each: (each.suffix.lower() == ".mp4", -len(each.parts)))
    return {each.stem: each for each in found}


def _datasets_in(task: Benchmark, path: Path) -> list[Dataset]:
    datasets = task.read_questions(path)
    if not any(each.video_names for each in datasets):
        raise InputError(f"{path} holds no questions.")
    return datasets


def recordings_in(path: Path) -> list[Path]:
    def is_recording(folder: Path) -> bool:
        return any(file for pattern in _RECORDING_FILES for file in folder.glob(pattern))

    return [path] if is_recording(path) else list(filter(is_recording, sorted(path.glob("*/"))))


def _json_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for depth in range(MAX_FOLDER_DEPTH):
        yield from (each for each in sorted(path.glob("*/" * depth + "*.json")) if _is_visible(each, path))


def _is_visible(file: Path, folder: Path) -> bool:
    return file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
