from dbos import DBOS

from benchside.core.errors import InputError
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Release
from benchside.publishing import videos
from benchside.publishing.rows import dataset_of
from benchside.releases.splits import ExportOptions, Splits
from benchside_workers.engine.attempt import Attempt
from benchside_workers.media import release_videos


@DBOS.step(name="export")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    with transaction() as db:
        release = fetch(db, Release, ExportOptions.of(job).release_id)
        if release.project_id != job.project_id:
            raise InputError("This release has been deleted. Restore it, then export it again.")
        recordings = videos.of_dataset(db, release, dataset_of(db, release, Splits()))
    release_videos.cut(attempt, release, recordings, delete_others=True)
    return f"Exported {counted(sum(len(each.files) for each in recordings), 'video')}."
