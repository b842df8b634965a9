import shutil
from collections.abc import Iterable
from pathlib import Path

from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.jobs.locks import lock
from benchside.recordings import views
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.providers.hosted_copies import delete_hosted_copies


@DBOS.step(name="discard")
def run(attempt: Attempt) -> str:
    report = Reporter(attempt)
    with transaction() as db:
        view = views.of(db, fetch(db, Recording, attempt.job().recording_id))
    report("Deleting clips and published videos", None)
    with translate_disk_errors():
        _delete_outdated(view.folder.cuts.glob("*"), view.exclusions_key)
        with lock(view.folder.published_lock):
            _delete_outdated(view.folder.published.glob("*/*"), view.exclusions_key)
    delete_hosted_copies([view.recording_id], report)
    return "Deleted."


def _delete_outdated(paths: Iterable[Path], exclusions_key: str) -> None:
    for path in [each for each in paths if not each.stem.endswith(exclusions_key)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
