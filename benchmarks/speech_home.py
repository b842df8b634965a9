"""A scratch home holding the demo's sound, looped to any length, for the speech benchmarks."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from benchside.annotation.transcripts import service as transcripts
from benchside.core.paths import MediaFolder, bundled
from benchside.db import fetch, insert, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Job, JobState, Recording
from benchside.jobs.queues import QUEUES
from benchside.projects import service as projects

VIDEO = bundled("demo") / "titration" / "videos" / "titration.mp4"


@contextmanager
def scratch_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["BENCHSIDE_HOME"] = home
        open_home()
        yield


def add_recording(name: str, seconds: float) -> Recording:
    with transaction() as db:
        project = projects.get_or_create(db, "default")
        facts = {"duration": seconds, "speakers": 2, "has_audio": True, "media_ready": True}
        recording = insert(db, Recording(project_id=project.id, name=name, **facts))
    audio = MediaFolder.of(recording.id).audio
    audio.parent.mkdir(parents=True)
    looped = ["-stream_loop", "-1", "-i", VIDEO, "-t", str(seconds), "-vn", "-ac", "1", "-ar", "16000"]
    subprocess.run(["ffmpeg", "-v", "error", *looped, audio], check=True, stdin=subprocess.DEVNULL)
    return recording


def start_job(recording: Recording, options: transcripts.TranscribeOptions) -> Job:
    with transaction() as db:
        return transcripts.start_transcribing(db, recording, options)


def start_worker() -> subprocess.Popen[bytes]:
    """The home's worker, which ends when its standard input is closed."""
    return subprocess.Popen(
        [sys.executable, "-m", "benchside_workers", "queues", *QUEUES], stdin=subprocess.PIPE
    )


def latest(job: Job) -> Job:
    with transaction() as db:
        job = fetch(db, Job, job.id)
    if job.state == JobState.FAILED:
        raise SystemExit(job.message)
    return job
