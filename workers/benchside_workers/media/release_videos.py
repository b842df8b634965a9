"""Cuts the videos that a release lacks, for its data set or for a quiz."""

from collections.abc import Callable, Sequence
from functools import partial

from benchside.db import fetch, transaction
from benchside.db.tables import Release
from benchside.jobs.locks import lock
from benchside.publishing import videos
from benchside.publishing.videos import RecordingVideos
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media import published, view_copies, views
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.timed_pictures import Source

# One message for the whole job, because the time left is worked out afresh for each.
MESSAGE = "Cutting the videos"


def cut(
    attempt: Attempt, release: Release, recordings: Sequence[RecordingVideos], *, delete_others: bool
) -> None:
    """Pass `delete_others` if these are all of the release's videos, since any other is then stale."""
    report, work = Reporter(attempt), [published.seconds_to_decode(each.missing()) for each in recordings]

    def on_share(number: int, share: float) -> None:
        report(MESSAGE, (sum(work[:number]) + work[number] * share) / (sum(work) or 1))

    try:
        for number, each in enumerate(recordings):
            with translate_disk_errors(), lock(each.view.folder.published_lock):
                # A new reporter skips no report, so it notices the cancellation that deleting makes.
                Reporter(attempt)(MESSAGE, sum(work[:number]) / (sum(work) or 1))
                views.require_current(each.view)
                for stale in set(each.folder.glob("*.mp4")).difference(each.periods) if delete_others else ():
                    stale.unlink()
                _write_missing(each, partial(on_share, number))
    finally:
        with transaction() as db:
            is_deleted = fetch(db, Release, release.id).project_id != release.project_id
        for each in recordings if is_deleted else ():
            videos.discard(each.view.recording_id, release.id)


def _write_missing(recording: RecordingVideos, on_share: Callable[[float], None]) -> None:
    recording.folder.mkdir(parents=True, exist_ok=True)
    if missing := recording.missing():
        view = recording.view
        source = Source(recording.source, view.camera, [*views.hidden(view), *recording.blacked_out])
        published.write(source, view_copies.length(view), missing, on_share)
