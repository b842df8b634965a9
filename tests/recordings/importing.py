from benchside.db import fetch, transaction
from benchside.db.tables import Job
from benchside.recordings import media
from benchside_workers.runner.loop import work_on


def start(world, *paths, name="bench", link=False):
    with transaction() as db:
        return media.start_import(db, world.project.id, name, paths, link=link)


def finished(job):
    work_on(job.id)
    with transaction() as db:
        return fetch(db, Job, job.id)
