"""The files that Spacewalk-18's tasks share, read from a folder or made from timelines."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from benchside.analysis.spacewalk_samples import samples_of, steps_of, triplets_of
from benchside.core.errors import InputError
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.files import read_file
from benchside.formats.jsonfile import write_json
from benchside.formats.spacewalk import ANNOTATION_FILE, FPS, SPLIT_FILE, STEPS_FILE, UNAVAILABLE, StepSegment
from benchside.formats.timeline import Entry
from benchside.formats.transcript import TranscriptLine
from benchside.tasks.base import Dataset

TITLE = "Spacewalk-18"
EXPORT_SPLIT = "test"


@dataclass(frozen=True)
class SpacewalkFolder:
    """Finds shared files beside a task's file, or in `../../data` as in the benchmark's repository."""

    task_file: Path

    def find(self, name: str) -> Path | None:
        beside = self.task_file.absolute().parent
        places = beside, beside.parent.parent / "data"
        return next((place / name for place in places if (place / name).exists()), None)

    def require(self, name: str) -> tuple[bytes, str]:
        if not (path := self.find(name)):
            raise InputError(f"{self.task_file} needs {name}. Put that beside it, or in ../../data.")
        return read_file(path), str(path)

    @cached_property
    def steps(self) -> dict[str, list[str]]:
        return files.read_steps(*self.require(STEPS_FILE))

    @cached_property
    def annotation(self) -> dict[str, list[StepSegment]]:
        return files.read_annotation(*self.require(ANNOTATION_FILE), self.steps)

    @property
    def segments(self) -> dict[str, list[StepSegment]]:
        """The annotation, or nothing if its files are missing, for tasks that do not require it."""
        return self.annotation if self.find(ANNOTATION_FILE) and self.find(STEPS_FILE) else {}

    def datasets(self, task: str, questions: Sequence[BenchmarkQuestion]) -> list[Dataset]:
        """Make a data set for each split, so no score mixes two. Without questions, take every video."""
        splits = files.read_split(*self.require(SPLIT_FILE)) if self.find(SPLIT_FILE) else {}
        split_in_name = re.search(r"_(train|val|test)$", self.task_file.stem)
        found: dict[str, Dataset] = {}
        segments = self.segments
        for video in dict.fromkeys(each.video for each in questions) or segments:
            title = f"{TITLE} {splits.get(video, split_in_name[1] if split_in_name else '')}".strip()
            dataset = found.setdefault(title, Dataset(title, {task: []} if questions else {}))
            if questions:
                dataset.questions[task] += [each for each in questions if each.video == video]
            if transcript := self.find(f"transcripts/{Path(video).name}.csv"):
                dataset.transcripts[video] = transcript
            if video_segments := segments.get(video):
                dataset.durations[video] = round(video_segments[-1].end / FPS, 3)
                dataset.timelines[video] = [
                    Entry(round(start / FPS, 3), round(end / FPS, 3), self.steps[video][label])
                    for start, end, label in video_segments
                    if label != UNAVAILABLE and start < end
                ]
        return list(found.values())


class SpacewalkRecording(NamedTuple):
    timeline: Sequence[Entry]
    transcript: Sequence[TranscriptLine]
    intro: float
    duration: float


def build_files(recordings: Mapping[str, SpacewalkRecording]) -> dict[str, bytes]:
    """Build both timed tasks from these recordings, with every file that the benchmark's scripts read."""
    steps = {name: steps_of(each.timeline, each.intro, each.duration) for name, each in recordings.items()}
    annotation = {name: segments for name, (_, segments) in steps.items() if segments}
    if not annotation:
        raise InputError("These tasks are made from timelines, and there is none. Write one first.")
    triplets = {name: drawn for name, segments in annotation.items() if (drawn := triplets_of(segments))}
    samples = {name: samples_of(segments) for name, segments in annotation.items()}
    written = {
        ANNOTATION_FILE: files.write_annotation(annotation),
        STEPS_FILE: files.write_steps({name: steps[name][0] for name in annotation}),
        SPLIT_FILE: write_json({"train": [], "val": [], EXPORT_SPLIT: list(annotation)}),
        f"step_recognition_{EXPORT_SPLIT}.json": files.write_samples(samples),
    }
    if triplets:
        written[f"retrieval_{EXPORT_SPLIT}.json"] = files.write_triplets(triplets)
    for name in annotation:
        if lines := recordings[name].transcript:
            written[f"transcripts/{name}.csv"] = files.write_transcript(lines)
    return written
