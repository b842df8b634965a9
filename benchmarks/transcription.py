"""A transcription job beside bare faster-whisper, with the same model and settings, on the demo's sound.

Both start a new Python and load the model. The job runs on a worker that is already up, and its last step,
finding the speakers, is timed by itself. Run: python -m benchmarks.transcription [--minutes 3]
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.speech_home import add_recording, latest, scratch_home, start_job, start_worker
from benchside.annotation.transcripts import service as transcripts
from benchside.core.paths import MediaFolder
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside_workers.checkpoints.cache import converted_model
from benchside_workers.checkpoints.whisper import convert_whisper
from benchside_workers.speech.whisper import DECODING, model_settings

BARE = """
import json, sys, faster_whisper
folder, audio, settings, decoding = sys.argv[1:]
model = faster_whisper.WhisperModel(folder, **json.loads(settings))
print(sum(len(segment.text.split()) for segment in model.transcribe(audio, **json.loads(decoding))[0]))
"""


class Cost(NamedTuple):
    wall: float
    cpu: float


def timed(work: Callable[[], None], cpu_seconds: Callable[[], float]) -> Cost:
    wall, cpu = time.perf_counter(), cpu_seconds()
    work()
    return Cost(time.perf_counter() - wall, cpu_seconds() - cpu)


def run_bare(recording: Recording, model: str) -> Cost:
    folder = converted_model(model, convert_whisper, lambda *_: None)
    settings = json.dumps(model_settings("cpu")), json.dumps(DECODING)
    command = [sys.executable, "-c", BARE, folder, MediaFolder.of(recording.id).audio, *settings]

    def work() -> None:
        print(f"  bare heard {int(subprocess.check_output(command))} words")

    return timed(work, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def run_job(worker: psutil.Process, recording: Recording, model: str, *, diarize: bool) -> Cost:
    def work() -> None:
        job = start_job(recording, transcripts.TranscribeOptions(model=model, device="cpu", diarize=diarize))
        while latest(job).unfinished:
            time.sleep(0.1)

    return timed(work, lambda: sum(worker.cpu_times()[:4]))


def reopen(recording: Recording) -> None:
    """Put a transcript back to where its job stands before the speakers."""
    with transaction() as db:
        fetch(db, Recording, recording.id).transcribed_until = recording.duration
        print(f"  the job heard {len(transcripts.word_times(db, recording.id))} words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.9)
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    seconds, model, runs = arguments.minutes * 60, arguments.model, []
    with scratch_home(), start_worker() as process:
        worker = psutil.Process(process.pid)
        run_job(worker, add_recording("warm-up", 5), model, diarize=False)
        for run in range(arguments.runs):
            recording = add_recording(f"run {run}", seconds)
            bare, job = run_bare(recording, model), run_job(worker, recording, model, diarize=False)
            reopen(recording)
            runs.append((bare, job, run_job(worker, recording, model, diarize=True)))
    for clock in Cost._fields:
        bare, job, speakers = (
            median(getattr(cost, clock) for cost in each) for each in zip(*runs, strict=True)
        )
        print(
            f"{clock:4}  bare {bare:.1f} s, job {job:.1f} s: {job / bare:.2f}× (target: 1.10 or less); "
            f"speakers {speakers:.1f} s: {speakers / seconds:.4f}× real time (target: under 0.1)"
        )


if __name__ == "__main__":
    main()
