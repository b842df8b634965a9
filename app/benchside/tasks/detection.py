"""Which of the files that a user names are a benchmark's, told from their content."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import encoding_of
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.files import read_file
from benchside.tasks.base import Benchmark, Dataset, json_key_pattern
from benchside.tasks.registry import BENCHMARKS

HEAD = 2**16
DEEPEST = 3  # folders
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".webm", ".avi")

_FENCE = re.compile(r"\A\s*```\w*")
_OF_SPEECH = json_key_pattern("start"), json_key_pattern("text")  # whatever other keys such a file has
_OF_A_RECORDING = ("vqa.json", "transcripts/*.json", "annotations/label_annotations.json")


class BenchmarkFile(NamedTuple):
    task: Benchmark
    path: Path


@dataclass
class DetectedFiles:
    questions: list[BenchmarkFile] = field(default_factory=list)
    answers: list[BenchmarkFile] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    recordings: list[Path] = field(default_factory=list)  # folders that lie among a benchmark's files


def detect_files(paths: Iterable[Path]) -> DetectedFiles:
    """A folder is a benchmark's if any JSON file in it is, but answers alone do not outweigh recordings."""
    found, seen = DetectedFiles(), set()
    for path in paths:
        told = [
            (file, *kind) for file in _json_files(path) if (kind := detect_benchmark(read_file(file, HEAD)))
        ]
        if not told or (_recordings_in(path) and not any(holds_questions for *_, holds_questions in told)):
            found.others.append(path)
            continue
        found.recordings += _recordings_in(path)
        for file, task, holds_questions in told:
            if file.resolve() not in seen:
                seen.add(file.resolve())
                (found.questions if holds_questions else found.answers).append(BenchmarkFile(task, file))
    return found


def detect_benchmark(data: bytes) -> tuple[Benchmark, bool] | None:
    """The task, and whether these are its questions rather than answers to them."""
    text = _FENCE.sub("", data[:HEAD].decode(encoding_of(data[:HEAD]), "replace").lstrip("\ufeff"))
    if not text.lstrip().startswith(("[", "{")) or all(each.search(text) for each in _OF_SPEECH):
        return None
    for task in BENCHMARKS:
        if task.questions_pattern.search(text):
            return task, True
    return next(((task, False) for task in BENCHMARKS if task.answers_pattern.search(text)), None)


def read_datasets(questions: Sequence[BenchmarkFile]) -> list[Dataset]:
    return merge_datasets(each for task, path in questions for each in _datasets_in(task, path))


def merge_datasets(datasets: Iterable[Dataset]) -> list[Dataset]:
    """Those of one title make one project."""
    by_title: dict[str, Dataset] = {}
    for each in datasets:
        if (first := by_title.setdefault(each.title, each)) is each:
            continue
        for task, problems in each.problems.items():
            own = first.problems.setdefault(task, [])
            known = {(problem.group, problem.id) for problem in own}
            if twice := next((problem for problem in problems if (problem.group, problem.id) in known), None):
                raise InputError(
                    f"Two of these files have question {twice.id} of {twice.group}. Name only one."
                )
            own += problems
        first.videos |= each.videos
        first.transcripts |= each.transcripts
        first.timelines |= each.timelines
        first.durations |= each.durations
    return list(by_title.values())


def problems_in(datasets: Iterable[Dataset], task: Benchmark) -> list[BenchmarkQuestion]:
    return [problem for each in datasets for problem in each.problems.get(task.name, [])]


def videos_in(folder: Path) -> dict[str, Path]:
    """By name, however deep they lie. An MP4 is preferred."""
    found = [
        each
        for each in folder.rglob("*")
        if each.suffix.lower() in VIDEO_SUFFIXES and _is_visible(each, folder)
    ]
    found.sort(key=lambda each: (each.suffix.lower() == ".mp4", -len(each.parts)))
    return {each.stem: each for each in found}


def _datasets_in(task: Benchmark, path: Path) -> list[Dataset]:
    datasets = task.read_questions(path, read_file)
    if not any(each.names for each in datasets):
        raise InputError(f"{path} holds no questions.")
    return datasets


def _recordings_in(path: Path) -> list[Path]:
    def is_one(folder: Path) -> bool:
        return any(file for pattern in _OF_A_RECORDING for file in folder.glob(pattern))

    return [path] if is_one(path) else list(filter(is_one, sorted(path.glob("*/"))))


def _json_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for depth in range(DEEPEST):
        yield from (each for each in sorted(path.glob("*/" * depth + "*.json")) if _is_visible(each, path))


def _is_visible(file: Path, folder: Path) -> bool:
    return file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
