"""How well scenes are found without a model, beside an earlier method, ffmpeg's detector of cuts and chance.

A boundary is right if it lies within three seconds of a true one. The demo's true scenes are those of its
screenplay. Spacewalk-18's are the changes of step that its annotators labelled; it has transcripts but no
video, and is also scored within 30 seconds. The earlier method is read from git.
Run: python -m benchmarks.scene_bounds [--films 10]
"""

import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from benchside.annotation.transcripts import service as transcripts
from benchside.core.paths import MediaFolder, bundled
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Recording
from benchside.formats.lines import evenly_timed_words
from benchside.formats.scenes import read_scenes
from benchside.formats.transcript import read_transcript
from benchside.timeline import scenes
from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes import cues
from tests.workers.scenes import films

TOLERANCE = 3
WIDE_TOLERANCE = 30
EARLIER_COMMIT = "2a7e0ea"
SPACEWALK = Path(__file__).parents[2] / "shared" / "data" / "spacewalk18"
THRESHOLDS = np.arange(0.02, 0.5, 0.02)
DEMO = bundled("demo") / "titration"
DEMO_SCENES = Path(films.__file__).with_name("titration_segments.json")

Starts = Sequence[Sequence[float]]
Case = tuple[Recording, Sequence[float]]


class Tally(NamedTuple):
    right: int
    found: int
    true: int

    def __str__(self) -> str:
        return f"precision {self.right}/{self.found}, recall {self.right}/{self.true}"


def generated(folder: Path, seed: int) -> Case:
    """Six shots, still, shaky or drifting, each with a glance away or a flicker in its middle."""
    random, shots = np.random.default_rng(seed), []
    for seconds in random.integers(20, 70, 6):
        camera = random.choice([{}, {"shake": 1}, {"shake": 4}, {"pan": 1}])
        shot, middle = films.shot(random.integers(10**6), seconds, **camera), seconds // 2
        if random.random() < 0.5:
            shot[middle - 2 : middle + 2] = films.shot(random.integers(10**6), 4)
        else:
            shot[middle - 4 : middle + 4 : 2] *= 0.5
        shots.append(shot)
    recording = films.add(films.write(folder / f"film{seed}.mp4", *shots))
    return recording, np.cumsum([len(shot) for shot in shots[:-1]]).tolist()


def demo() -> Case:
    recording = films.add(DEMO / "videos" / "titration.mp4")
    transcript = DEMO / "transcripts" / "titration_transcript.json"
    with transaction() as db:
        transcripts.replace(
            db, db.merge(recording), read_transcript(transcript.read_bytes(), transcript.name)
        )
    return recording, [row.start for row in read_scenes(DEMO_SCENES.read_bytes(), DEMO_SCENES.name)[1:]]


def by_benchside(recording: Recording) -> list[float]:
    films.run(scenes, recording, "builtin")
    return [scene.start for scene in films.stored(scenes, recording)[1:]]


def cut_scores(recording: Recording) -> list[float]:
    """ffmpeg's score for each second."""
    score = ["-vf", "select='gte(scene,0)',metadata=print", "-f", "null", "-"]
    command = ["ffmpeg", "-nostdin", "-i", MediaFolder.of(recording.id).small, *score]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return [float(each) for each in re.findall(r"scene_score=([\d.]+)", log)]


def earlier(name: str) -> ModuleType:
    source = f"{EARLIER_COMMIT}:workers/benchside_workers/scenes/{name}.py"
    module = ModuleType(name)
    exec(subprocess.check_output(["git", "show", source], cwd=Path(__file__).parent), vars(module))
    return module


def by_earlier_method(recording: Recording) -> list[float]:
    with transaction() as db:
        words = scenes.spoken_words(db, recording.id)
    small = MediaFolder.of(recording.id).small
    changes = earlier("picture").lasting_changes(small, recording.duration, lambda *_: None)
    return [row.start for row in earlier("cues").scenes_from_cues(changes, words, recording.duration)[1:]]


def evenly_spaced(count: int, duration: float) -> list[float]:
    return np.linspace(0, duration, count + 2)[1:-1].tolist()


def tally(truths: Starts, starts: Starts, tolerance: float = TOLERANCE) -> Tally:
    right = sum(matches(truth, found, tolerance) for truth, found in zip(truths, starts, strict=True))
    return Tally(right, sum(map(len, starts)), sum(map(len, truths)))


def matches(truth: Sequence[float], found: Sequence[float], tolerance: float) -> int:
    """Each boundary that was found can stand for only one true one."""
    unused = sorted(found)
    for each in sorted(truth):
        if near := [start for start in unused if abs(start - each) <= tolerance]:
            unused.remove(near[0])
    return len(found) - len(unused)


def report(name: str, cases: Sequence[Case]) -> None:
    recordings, truths = zip(*cases, strict=True)
    found = [by_benchside(recording) for recording in recordings]
    print(f"{name}, Benchside: {tally(truths, found)}")
    print(f"{name}, earlier method: {tally(truths, [by_earlier_method(each) for each in recordings])}")
    even = [evenly_spaced(len(starts), each.duration) for starts, each in zip(found, recordings, strict=True)]
    print(f"{name}, even spacing: {tally(truths, even)}")
    scores = [np.array(cut_scores(recording)) for recording in recordings]
    tallies = (tally(truths, [np.flatnonzero(each > least) for each in scores]) for least in THRESHOLDS)
    best = max(tallies, key=lambda each: each.right / (each.found + each.true))
    print(f"{name}, ffmpeg at its best threshold: {best}", flush=True)


def report_speech(name: str, words: Sequence[SpokenWord], truth: Sequence[float], duration: float) -> None:
    for method, module in {"Benchside": cues, "earlier method": earlier("cues")}.items():
        began = time.process_time()
        found = [row.start for row in module.scenes_from_cues(None, words, duration)[1:]]
        print(f"{name}, {method}: {time.process_time() - began:.2f} s of CPU")
        for tolerance in (TOLERANCE, WIDE_TOLERANCE):
            chance = tally([truth], [evenly_spaced(len(found), duration)], tolerance).right
            print(f"  within {tolerance} s: {tally([truth], [found], tolerance)}; even spacing gets {chance}")


def report_spacewalk(transcript: Path) -> None:
    """Labels below 1 mark footage that shows no step, which neither starts nor ends one."""
    with transcript.open(newline="", errors="replace") as file:
        lines = list(csv.reader(file))[1:]
    words = sorted(
        SpokenWord(word.start, word.end, text[word.offset : word.stop])
        for text, start, end in lines
        for word in evenly_timed_words(text, float(start), float(end))
    )
    labelled = json.loads((SPACEWALK / "annotation.json").read_text())[transcript.stem]
    steps = groupby((each for each in labelled if each["label"] > 0), key=itemgetter("label"))
    truth = [next(stretches)["video_start"] for _, stretches in steps]
    report_speech(f"spacewalk {transcript.stem}", words, truth, labelled[-1]["video_end"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--films", type=int, default=10)
    count = parser.parse_args().films
    with tempfile.TemporaryDirectory() as home:
        os.environ["BENCHSIDE_HOME"] = home
        open_home()
        report("generated", [generated(Path(home), seed) for seed in range(count)])
        recording, truth = demo()
        report("demo", [(recording, truth)])
        with transaction() as db:
            words = scenes.spoken_words(db, recording.id)
            transcripts.replace(db, fetch(db, Recording, recording.id), [])
        report("demo without its transcript", [(recording, truth)])
    report_speech("demo without its picture", words, truth, recording.duration)
    for transcript in sorted(SPACEWALK.glob("transcripts/*.csv")):
        report_spacewalk(transcript)


if __name__ == "__main__":
    main()
