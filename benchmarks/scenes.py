"""Splitting a long video into scenes, against a loopback model that takes a second to reply.

A real worker runs the job three times: one call at a time (the baseline), side by side, and under a limit on
calls a minute. Each run cuts its own frames. An hour of video takes about 16 minutes in all.
Run: python -m benchmarks.scenes [--minutes 60] [--calls-a-minute 240]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import psutil

from benchside.core.model_names import ModelName
from benchside.core.paths import MediaFolder, bundled
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Job, JobState, ModelLimits, Recording, new_id
from benchside.timeline import scenes
from tests.standins.openai import OpenAIStandIn
from tests.workers.scenes import films
from tests.workers.scenes.watcher import watcher

LATENCY = 1.0
SCENE_SECONDS = 45
REMARK = "Now I add a little more, and swirl until the colour fades."
DEMO = bundled("demo") / "titration" / "videos" / "titration.mp4"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    arrivals: list[float]

    def __str__(self) -> str:
        return f"{len(self.arrivals)} calls in {self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"


def add_recording(folder: Path, seconds: int) -> Recording:
    """The demo's picture, looped, with a remark every five seconds."""
    once, looped = folder / "once.mp4", folder / "looped.mp4"
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    subprocess.run([*ffmpeg, "-i", DEMO, "-an", "-vf", "fps=1,scale=480:-2", "-bf", "0", once], check=True)
    loop = ["-stream_loop", "-1", "-i", once, "-t", str(seconds), "-c", "copy"]
    subprocess.run([*ffmpeg, *loop, looped], check=True)
    return films.add(looped, [(start, start + 4, REMARK) for start in range(0, seconds, 5)])


def measure(server: OpenAIStandIn, worker: psutil.Process, recording: Recording, **limits: int) -> Run:
    activities = {start: f"Task {start}" for start in range(0, int(recording.duration), SCENE_SECONDS)}
    watch, arrivals = watcher(activities), []

    def reply(request: object) -> str:
        arrivals.append(time.monotonic())
        time.sleep(LATENCY)
        return watch(request)

    server.reply, server.requests = reply, []
    shutil.rmtree(MediaFolder.of(recording.id).cuts, ignore_errors=True)
    model = ModelName("openai", new_id())  # so that one run's calls do not count against the next one's limit
    began, cpu_before = time.monotonic(), sum(worker.cpu_times()[:4])
    with transaction() as db:
        scenes.replace(db, recording.id, [], "")
        db.add(ModelLimits(model=str(model), **limits))
        job = scenes.start(db, recording, model)
    wait_for(job)
    run = Run(time.monotonic() - began, sum(worker.cpu_times()[:4]) - cpu_before, sorted(arrivals))
    if {scene.start: scene.activity for scene in films.stored(scenes, recording)} != activities:
        raise SystemExit("The job did not find the scenes that the model described.")
    return run


def wait_for(job: Job) -> None:
    while job.unfinished:
        time.sleep(0.1)
        with transaction() as db:
            job = fetch(db, Job, job.id)
    if job.state != JobState.DONE:
        raise SystemExit(job.message)


def use_of_limit(arrivals: list[float], limit: int) -> str:
    """As the server saw it. At full use, each call comes a minute after the one `limit` before it."""
    turns = [later - earlier for earlier, later in zip(arrivals, arrivals[limit:], strict=False)]
    if not turns:
        return "too few to reach the limit"
    busiest = max(sum(start <= each < start + 60 for each in arrivals) for start in arrivals)
    return f"{60 / mean(turns):.1%} of the limit used, at most {busiest} in any minute"


def compare(server: OpenAIStandIn, worker: psutil.Process, recording: Recording, limit: int) -> None:
    slow = measure(server, worker, recording, in_flight=1)
    print(f"one at a time: {slow}", flush=True)
    quick = measure(server, worker, recording)
    print(f"side by side: {quick}; {slow.seconds / quick.seconds:.1f} times as quick", flush=True)
    limited = measure(server, worker, recording, calls_a_minute=limit)
    print(f"{limit} a minute: {limited}; {use_of_limit(limited.arrivals, limit)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--calls-a-minute", type=int, default=240)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, OpenAIStandIn() as server:
        os.environ |= {"BENCHSIDE_HOME": home, "OPENAI_API_KEY": "unused", **server.environment}
        open_home()
        recording = add_recording(Path(home), options.minutes * 60)
        with subprocess.Popen([sys.executable, "-m", "benchside_workers"], stdin=subprocess.PIPE) as worker:
            with transaction() as db:
                warm_up = scenes.start(db, recording, ModelName.parse("builtin"))
            wait_for(warm_up)  # so that the worker's start is not timed
            compare(server, psutil.Process(worker.pid), recording, options.calls_a_minute)


if __name__ == "__main__":
    main()
