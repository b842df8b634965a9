"""Exporting a release as a data set. A job cuts the videos, and the rest is written when it is fetched."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import Session

from benchside.core.errors import BenchsideError, ConflictError
from benchside.core.wording import applicable, short_list
from benchside.db import fetch
from benchside.db.tables import Account, Job, JobState, Recording, Release
from benchside.jobs import service as jobs
from benchside.projects import activity
from benchside.publishing import card, harnesses, leaderboard_page, videos
from benchside.publishing.quizzes import cutting, links
from benchside.publishing.rows import dataset_of
from benchside.releases import deleted_releases, item_files
from benchside.releases import service as releases
from benchside.releases.splits import ExportOptions, Splits, jobs_of

Files = dict[str, bytes | Path]
"""A data set's files, sorted by name, since the order in which clips were cut would tell their places."""


@dataclass(frozen=True)
class Status:
    """Where the export with one choice of splits stands."""

    job: Job | None = None  # one that is under way, or has stopped early
    obstacle: str = ""
    warnings: Sequence[str] = ()
    video_bytes: int = 0  # 0 until the data set can be downloaded


def start(db: Session, actor: Account | None, release: Release, splits: Splits) -> Job:
    """Whatever would stop the job is refused at once."""
    videos.of_dataset(db, release, dataset_of(db, release, splits))
    job = jobs.add(db, release.project_id, f"Export the release {release.name}", _options(release, splits))
    activity.log(db, actor, release.project_id, "exported a data set")
    return job


def _options(release: Release, splits: Splits) -> ExportOptions:
    in_order = Splits(dev=sorted(set(splits.dev)), hide_answers=splits.hide_answers)
    return ExportOptions(release_id=release.id, splits=in_order)


def revealed_answers(db: Session, release: Release, splits: Splits) -> list[str]:
    """Warn of answers that an earlier export hid, which a stale page or a forgotten flag would publish."""
    done = [job for job in jobs_of(db, release, release.project_id) if job.state == JobState.DONE]
    earlier = [ExportOptions.of(job).splits for job in done]
    names = [
        fetch(db, Recording, part.recording_id).name
        for part in releases.parts_of(db, release)
        if part.recording_id
        and not _hides(splits, part.recording_id)
        and any(_hides(each, part.recording_id) for each in earlier)
    ]
    if not names:
        return []
    return [f"This data set holds the answers for {short_list(sorted(names))}, which an earlier export hid."]


def _hides(splits: Splits, recording_id: str) -> bool:
    return splits.hide_answers and recording_id not in splits.dev


def status(db: Session, release: Release, splits: Splits) -> Status:
    earlier = jobs_of(db, release, release.project_id)
    if running := next((job for job in earlier if job.unfinished), None):
        return Status(running)
    try:
        dataset = dataset_of(db, release, splits)
        recordings = videos.of_dataset(db, release, dataset)
    except BenchsideError as error:
        return Status(obstacle=str(error))
    warnings = videos.longer_intros(db, dataset) + revealed_answers(db, release, splits)
    warnings += applicable(dataset.excluded_note)
    last = earlier[0] if earlier and ExportOptions.of(earlier[0]) == _options(release, splits) else None
    if last and last.state != JobState.DONE:
        return Status(None if last.dismissed else last, warnings=warnings)
    if not last or any(each.missing() for each in recordings):
        return Status(warnings=warnings)
    size = sum(path.stat().st_size for each in recordings for path in each.files.values())
    return Status(warnings=warnings, video_bytes=size)


def files(db: Session, release: Release, splits: Splits) -> Files:
    dataset = dataset_of(db, release, splits)
    every: Files = {
        **dataset.files(),
        **card.files(db, release, dataset),
        **item_files.fields_file({part.neutral_name: part.fields for part in releases.parts_of(db, release)}),
        **harnesses.files(release.name, dataset),
        **leaderboard_page.files(db, release, dev=splits.dev),
    }
    for each in videos.of_dataset(db, release, dataset):
        if each.missing():
            raise ConflictError(f"The videos of {release.name} are missing or out of date. Export it again.")
        every |= each.files
    return dict(sorted(every.items()))


def delete_release(db: Session, actor: Account, project_id: str, release_id: str) -> None:
    """The release can be restored. Its videos go at once, since they are large and can be cut again."""
    deleted_releases.delete(db, actor, project_id, release_id)
    release = db.get_one(Release, release_id)
    for job in jobs_of(db, release, project_id):
        jobs.cancel(db, job)
        job.dismissed = True
    for quiz in links.of_release(db, release):
        cutting.stop(db, quiz)
    for part in releases.parts_of(db, release):
        if part.recording_id:
            videos.discard(part.recording_id, release.id)
