from benchside.db import fetch, transaction
from benchside.db.tables import Job
from benchside.recordings import media, new_tracks
from benchside_workers.runner.loop import work_on


def start(world, *paths, name="bench", link=False):
    with transaction() as db:
        return media.start_import(db, world.project.id, name, paths, link=link)


def finished(job):
    work_on(job.id)
    with transaction() as db:
        return fetch(db, Job, job.id)


def new_track(*paths, offset=None, link=False):
    files = [media.NewFile.read(path, path.name, link=link) for path in paths]
    return media.NewTrack(name=paths[0].stem, files=files, offset=offset)


def queue(recording, *paths, **options):
    with transaction() as db:
        return new_tracks.start_import(db, recording, new_track(*paths, **options), paths)


def add(recording, *paths, **options):
    return finished(queue(recording, *paths, **options))
