"""The files that Spacewalk-18's tasks share, read from a folder or made from timelines."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from benchside.analysis import spacewalk_samples
from benchside.core.errors import InputError
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.jsonfile import write_json
from benchside.formats.spacewalk import ANNOTATION_FILE, FPS, SPLIT_FILE, STEPS_FILE, UNAVAILABLE, StepSegment
from benchside.formats.timeline import Entry
from benchside.formats.transcript import TranscriptLine
from benchside.tasks.base import Dataset

TITLE = "Spacewalk-18"
OWN_SPLIT = "test"


@dataclass(frozen=True)
class SpacewalkFolder:
    """What lies beside a task's file, or in `../../data` as in the benchmark's repository."""

    task_file: Path
    read: Callable[[Path], bytes]

    def find(self, name: str) -> Path | None:
        beside = self.task_file.absolute().parent
        places = beside, beside.parent.parent / "data"
        return next((place / name for place in places if (place / name).exists()), None)

    def require(self, name: str) -> tuple[bytes, str]:
        if not (path := self.find(name)):
            raise InputError(f"{self.task_file} needs {name}. Put that beside it, or in ../../data.")
        return self.read(path), str(path)

    @cached_property
    def steps(self) -> dict[str, list[str]]:
        return files.read_steps(*self.require(STEPS_FILE))

    @cached_property
    def annotation(self) -> dict[str, list[StepSegment]]:
        return files.read_annotation(*self.require(ANNOTATION_FILE), self.steps)

    @property
    def segments(self) -> dict[str, list[StepSegment]]:
        """For the tasks that can do without."""
        return self.annotation if self.find(ANNOTATION_FILE) and self.find(STEPS_FILE) else {}

    def datasets(self, task: str, problems: Sequence[BenchmarkQuestion]) -> list[Dataset]:
        """One for each split, so that no score mixes two. With no problems, all videos come as they are."""
        splits = files.read_split(*self.require(SPLIT_FILE)) if self.find(SPLIT_FILE) else {}
        named = re.search(r"_(train|val|test)$", self.task_file.stem)
        found: dict[str, Dataset] = {}
        segments = self.segments
        for video in dict.fromkeys(each.video for each in problems) or segments:
            title = f"{TITLE} {splits.get(video, named[1] if named else '')}".strip()
            dataset = found.setdefault(title, Dataset(title, {task: []} if problems else {}))
            if problems:
                dataset.problems[task] += [each for each in problems if each.video == video]
            if transcript := self.find(f"transcripts/{Path(video).name}.csv"):
                dataset.transcripts[video] = transcript
            if own := segments.get(video):
                dataset.durations[video] = round(own[-1].end / FPS, 3)
                dataset.timelines[video] = [
                    Entry(round(start / FPS, 3), round(end / FPS, 3), self.steps[video][label])
                    for start, end, label in own
                    if label != UNAVAILABLE and start < end
                ]
        return list(found.values())


class SpacewalkRecording(NamedTuple):
    timeline: Sequence[Entry]
    transcript: Sequence[TranscriptLine]
    intro: float
    duration: float


def build_files(procedures: Mapping[str, SpacewalkRecording]) -> dict[str, bytes]:
    """Both timed tasks over these recordings, with all that the benchmark's scripts read."""
    cut = {
        name: spacewalk_samples.steps_of(each.timeline, each.intro, each.duration)
        for name, each in procedures.items()
    }
    annotation = {name: segments for name, (_, segments) in cut.items() if segments}
    if not annotation:
        raise InputError("These tasks are drawn from timelines, and there is none. Write one first.")
    triplets = {
        name: own for name, segments in annotation.items() if (own := spacewalk_samples.triplets_of(segments))
    }
    samples = {name: spacewalk_samples.samples_of(segments) for name, segments in annotation.items()}
    written = {
        ANNOTATION_FILE: files.write_annotation(annotation),
        STEPS_FILE: files.write_steps({name: cut[name][0] for name in annotation}),
        SPLIT_FILE: write_json({"train": [], "val": [], OWN_SPLIT: list(annotation)}),
        f"step_recognition_{OWN_SPLIT}.json": files.write_samples(samples),
    }
    if triplets:
        written[f"retrieval_{OWN_SPLIT}.json"] = files.write_triplets(triplets)
    for name in annotation:
        if lines := procedures[name].transcript:
            written[f"transcripts/{name}.csv"] = files.write_transcript(lines)
    return written
