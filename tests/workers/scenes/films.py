"""Films at one frame a second whose changes are known, and recordings made of them."""

import subprocess

import numpy as np

from benchside.annotation.transcripts import service as transcripts
from benchside.core.model_names import ModelName
from benchside.db import fetch, transaction
from benchside.db.tables import Job, Recording
from benchside.formats.transcript import TranscriptLine
from benchside.projects import service as projects
from benchside.recordings import media
from benchside_workers.runner.loop import work_on

WIDTH, HEIGHT = 96, 54


def room(seed):
    """A picture of overlapping boxes, larger than the camera's view."""
    random = np.random.default_rng(seed)
    picture = np.full((HEIGHT * 3, WIDTH * 3, 3), random.uniform(90, 160, 3))
    for _ in range(150):
        top, left = random.integers(0, picture.shape[:2])
        height, width = random.integers(5, 40, 2)
        picture[top : top + height, left : left + width] = random.uniform(30, 190, 3)
    return picture


def shot(seed, seconds, *, shake=0, pan=0):
    """`shake` and `pan` are in pixels a second."""
    picture, random = room(seed), np.random.default_rng(seed)
    frames = []
    for second in range(seconds):
        top, left = np.array([HEIGHT, 20 + pan * second]) + random.integers(-shake, shake + 1, 2)
        frames.append(picture[top : top + HEIGHT, left : left + WIDTH])
    return np.array(frames) + random.normal(0, 3, (seconds, HEIGHT, WIDTH, 3))


def write(path, *shots):
    pixels = np.concatenate(shots).clip(0, 255).astype(np.uint8).tobytes()
    source = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r 1 -i -"
    command = f"ffmpeg -v error -y {source} -c:v libx264 -preset ultrafast -pix_fmt yuv420p"
    subprocess.run([*command.split(), path], input=pixels, check=True)
    return path


def add(path, lines=()):
    """Prepare a file as a recording. `lines` are (start, end, text)."""
    with transaction() as db:
        job = media.start_import(db, projects.get_or_create(db, "default").id, path.stem, [path])
    job = carry_out(job)
    assert job.state == "done", job.message
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        if lines:
            transcripts.replace(db, recording, transcript(lines))
        return recording


def transcript(lines):
    return [TranscriptLine(start=start, end=end, text=text) for start, end, text in lines]


def run(step, recording, model):
    """Start the job of `step`, which is the scenes or the states module, and see it through."""
    with transaction() as db:
        job = step.start(db, recording, ModelName.parse(model))
    return carry_out(job)


def carry_out(job):
    work_on(job.id)
    with transaction() as db:
        return fetch(db, Job, job.id)


def stored(step, recording):
    with transaction() as db:
        return step.of_recording(db, recording.id)
