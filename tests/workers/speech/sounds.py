"""Sound made from the demo's speech, and recordings that hold it."""

import subprocess
from functools import cache

import numpy as np
import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.core.paths import MediaFolder, bundled
from benchside.db import fetch, insert, transaction
from benchside.db.tables import Job, Recording
from benchside.projects import service as projects
from benchside_workers.runner.loop import work_on
from benchside_workers.speech.audio import SAMPLE_RATE
from benchside_workers.speech.tasks import has_whisperx
from tests.workers.media.samples import write_wav

DEMO = bundled("demo") / "titration"
PROTOCOL = (DEMO / "goal" / "protocol.txt").read_text()
# What the demo's two people say, and when. The one who asks about the label says nothing else here.
REMARKS = {
    "label": (6.4, 10.4),  # The label already says 0.1 molar, doesn't it?
    "goggles": (202.7, 209),  # Keep your goggles on while I pour, because even dilute hydroxide...
    "rinse": (190.8, 194.3),  # Now I'm going to rinse the burette with a little of the base.
    "drops": (326.8, 331),  # Each flask gets three drops of phenolphthalein.
}

needs_whisperx = pytest.mark.skipif(
    not has_whisperx(), reason="needs the whisperx extra: see docs/reference/speech.md"
)


@cache
def sound_of(path, start=0, end=60):
    command = ["ffmpeg", "-v", "error", "-ss", str(start), "-to", str(end), "-i", path]
    raw = subprocess.check_output([*command, "-vn", "-ac", "1", "-ar", str(SAMPLE_RATE), "-f", "s16le", "-"])
    return np.frombuffer(raw, np.int16) / 32768


def remarks(seconds, by_time):
    samples = np.zeros(seconds * SAMPLE_RATE)
    for time, name in by_time.items():
        remark = sound_of(DEMO / "videos" / "titration.mp4", *REMARKS[name])
        samples[time * SAMPLE_RATE :][: len(remark)] = remark
    return samples


def clatter(seconds):
    """Things being put down on a bench: bursts of noise and ringing that die away."""
    random, time = np.random.default_rng(1), np.arange(SAMPLE_RATE) / SAMPLE_RATE
    samples = random.normal(0, 0.003, seconds * SAMPLE_RATE)
    for start in random.integers(0, len(samples) - SAMPLE_RATE, seconds // 2):
        ringing = sum(np.sin(2 * np.pi * pitch * time) for pitch in random.uniform(200, 4000, 4))
        burst = 0.05 * ringing + random.normal(0, 0.1 * random.random(), SAMPLE_RATE)
        samples[start : start + SAMPLE_RATE] += burst * np.exp(-time * random.uniform(2, 20))
    return samples


def recording_of(samples, **facts):
    with transaction() as db:
        project = projects.get_or_create(db, "default")
        prepared = {"has_audio": True, "media_ready": True, "duration": len(samples) / SAMPLE_RATE}
        recording = insert(db, Recording(project_id=project.id, name="bench", **prepared, **facts))
    audio = MediaFolder.of(recording.id).audio
    audio.parent.mkdir(parents=True)
    write_wav(audio, samples)
    return recording


def start(recording, **options):
    with transaction() as db:
        return transcripts.start_transcribing(db, recording, transcripts.TranscribeOptions(**options))


def transcribe(recording, **options):
    """The job, once it has ended."""
    job = start(recording, **options)
    work_on(job.id)
    with transaction() as db:
        return fetch(db, Job, job.id)


def lines_of(recording):
    with transaction() as db:
        return transcripts.lines_of(db, recording.id)


def needs_transcribing(recording):
    with transaction() as db:
        return transcripts.needs_transcribing(db, fetch(db, Recording, recording.id))
