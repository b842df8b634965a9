"""A scratch home holding the demo's sound, looped to any length, for the speech benchmarks."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from benchside.bundled import bundled
from benchside.db import fetch, insert, open_home, transaction
from benchside.jobs.models import Job, JobState
from benchside.jobs.queues import QUEUES
from benchside.projects import service as projects
from benchside.recordings.models import Recording
from benchside.recordings.storage import MediaFolder
from benchside.transcripts import service as transcripts

VIDEO = bundled("demo") / "titration" / "videos" / "titration.mp4"


@contextmanager
def scratch_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["BENCHSIDE_HOME"] = home
        open_home()
        yield


def add_recording(name: str, seconds: float) -> Recording:
    with transaction() as db:
        project = projects.named_or_new(db, "default")
        facts = {"duration": seconds, "speakers": 2, "has_audio": True, "media_ready": True}
        recording = insert(db, Recording(project_id=project.id, name=name, **facts))
    audio = MediaFolder.of(recording.id).audio
    audio.parent.mkdir(parents=True)
    looped = ["-stream_loop", "-1", "-i", VIDEO, "-t", str(seconds), "-vn", "-ac", "1", "-ar", "16000"]
    subprocess.run(["ffmpeg", "-v", "error", *looped, audio], check=True, stdin=subprocess.DEVNULL)
    return recording


def start_job(recording: Recording, options: transcripts.Transcription) -> Job:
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
