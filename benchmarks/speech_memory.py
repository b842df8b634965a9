"""A worker's peak memory through a whole transcription job, on long sound beside short.

Memory is the resident size of the worker and all its children, sampled ten times a second. Each length gets
a new worker. Run: python -m benchmarks.speech_memory [--minutes 18 180]
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil

from benchmarks.speech_home import add_recording, latest, scratch_home, start_job, start_worker
from benchside.annotation.transcripts.options import TranscribeOptions

SAMPLE_SECONDS = 0.1


def resident_megabytes(worker: psutil.Process) -> float:
    total = 0
    for process in [worker, *worker.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def measure(minutes: float, model: str) -> float:
    job = start_job(add_recording(f"{minutes} minutes", minutes * 60), TranscribeOptions(model=model))
    peaks, tenth = Counter(), 0
    with start_worker() as worker:
        while (job := latest(job)).unfinished and worker.poll() is None:
            peaks[job.message] = max(peaks[job.message], resident_megabytes(psutil.Process(worker.pid)))
            if job.message == "Transcribing" and int(job.fraction * 10) > tenth:
                tenth = int(job.fraction * 10)
                print(f"  {tenth}0%: peak so far {max(peaks.values()):.0f} MB", file=sys.stderr)
            time.sleep(SAMPLE_SECONDS)
    if job.unfinished:
        raise SystemExit("The worker stopped.")
    steps = ", ".join(f"{step} {peak:.0f}" for step, peak in peaks.most_common(3))
    print(f"{minutes:g} minutes: peak {max(peaks.values()):.0f} MB ({steps}). {job.message}", flush=True)
    return max(peaks.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs=2, default=[18, 180], metavar=("SHORT", "LONG"))
    parser.add_argument("--model", default="openai/whisper-tiny")
    arguments = parser.parse_args()
    with scratch_home():
        short, long = (measure(minutes, arguments.model) for minutes in arguments.minutes)
    print(f"long / short: {long / short:.2f} (target: 1.25 or less)")


if __name__ == "__main__":
    main()
