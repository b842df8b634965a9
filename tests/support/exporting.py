"""A release of linked recordings that have a clock in the picture, made without starting a command."""

from benchside.db import transaction
from benchside.projects import service as projects
from benchside.recordings import media
from benchside.recordings.service import Selection, of_project
from benchside.releases import service as releases
from benchside_workers.runner.loop import work_on
from tests.support.releasing import SECONDS, write_recording
from tests.support.world import load
from tests.workers.media.samples import H264, make

# Eight bars count the frames in binary, so that a frame's neighbours look nothing like it.
CLOCK = f"color=s=64x48:r=4:d={SECONDS},geq=lum='60+140*mod(floor(N/pow(2,floor(X/8))),2)':cb=128:cr=128"


def filmed_release(folder, *names):
    for name in names:
        load(write_recording(folder / name, video=False))
        video = make(folder / f"{name}.mp4", H264, ["-f", "lavfi", "-i", CLOCK])
        with transaction() as db:
            project = projects.named(db, "default")
            job = media.start_import(db, project.id, name, [video], link=True)
        work_on(job.id)
    with transaction() as db:
        recordings = [each for each in of_project(db, project.id) if each.name in names]
        return releases.freeze(db, None, Selection(project, recordings), "spring")
