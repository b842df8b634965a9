from collections.abc import Callable
from functools import partial

from dbos import DBOS

from benchside.core.errors import InputError
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Release
from benchside.jobs.locks import lock
from benchside.publishing import videos
from benchside.publishing.rows import dataset_of
from benchside.publishing.videos import RecordingVideos
from benchside.releases.splits import ExportOptions, Splits
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media import published, view_copies, views
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.timed_pictures import Source

# One message for the whole job, because the time left is worked out afresh for each.
MESSAGE = "Cutting the videos"


@DBOS.step(name="export")
def run(attempt: Attempt) -> str:
    job, report = attempt.job(), Reporter(attempt)
    with transaction() as db:
        release = fetch(db, Release, ExportOptions.of(job).release_id)
        if release.project_id != job.project_id:
            raise InputError("This release has been deleted. Restore it, then export it again.")
        recordings = videos.of_dataset(db, release, dataset_of(db, release, Splits()))
    work = [published.seconds_to_decode(each.missing()) for each in recordings]

    def on_share(number: int, share: float) -> None:
        report(MESSAGE, (sum(work[:number]) + work[number] * share) / (sum(work) or 1))

    try:
        for number, each in enumerate(recordings):
            with translate_disk_errors(), lock(each.view.folder.published_lock):
                # A new reporter skips no report, so it notices the cancellation that deleting makes.
                Reporter(attempt)(MESSAGE, sum(work[:number]) / (sum(work) or 1))
                views.require_current(each.view)
                _bring_up_to_date(each, partial(on_share, number))
    finally:
        with transaction() as db:
            is_deleted = fetch(db, Release, release.id).project_id != job.project_id
        for each in recordings if is_deleted else ():
            videos.discard(each.view.recording_id, release.id)
    return f"Exported {counted(sum(len(each.files) for each in recordings), 'video')}."


def _bring_up_to_date(recording: RecordingVideos, on_share: Callable[[float], None]) -> None:
    recording.folder.mkdir(parents=True, exist_ok=True)
    for stale in set(recording.folder.glob("*.mp4")).difference(recording.periods):
        stale.unlink()
    if missing := recording.missing():
        view = recording.view
        source = Source(recording.source, view.camera, [*views.hidden(view), *recording.blacked_out])
        published.write(source, view_copies.length(view), missing, on_share)
