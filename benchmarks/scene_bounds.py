"""How well scenes are found without a model, beside ffmpeg's own detector of cuts.

A boundary is right if it lies within three seconds of a true one. The demo's true scenes are those of its
screenplay. Run: python -m benchmarks.scene_bounds [--films 10]
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchside.annotation.transcripts import service as transcripts
from benchside.core.paths import MediaFolder, bundled
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Recording
from benchside.formats.scenes import read_scenes
from benchside.formats.transcript import read_transcript
from benchside.timeline import scenes
from tests.workers.scenes import films

TOLERANCE = 3
THRESHOLDS = np.arange(0.02, 0.5, 0.02)
DEMO = bundled("demo") / "titration"
DEMO_SCENES = Path(films.__file__).with_name("titration_segments.json")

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


def tally(cases: Sequence[Case], starts: Sequence[Sequence[float]]) -> Tally:
    right = sum(
        any(abs(start - each) <= TOLERANCE for start in found)
        for (_, truth), found in zip(cases, starts, strict=True)
        for each in truth
    )
    return Tally(right, sum(map(len, starts)), sum(len(truth) for _, truth in cases))


def report(name: str, cases: Sequence[Case]) -> None:
    print(f"{name}, Benchside: {tally(cases, [by_benchside(recording) for recording, _ in cases])}")
    scores = [np.array(cut_scores(recording)) for recording, _ in cases]
    tallies = (tally(cases, [np.flatnonzero(each > least) for each in scores]) for least in THRESHOLDS)
    best = max(tallies, key=lambda each: each.right / (each.found + each.true))
    print(f"{name}, ffmpeg at its best threshold: {best}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--films", type=int, default=10)
    count = parser.parse_args().films
    with tempfile.TemporaryDirectory() as home:
        os.environ["BENCHSIDE_HOME"] = home
        open_home()
        report("generated", [generated(Path(home), seed) for seed in range(count)])
        report("demo", [demo()])


if __name__ == "__main__":
    main()
