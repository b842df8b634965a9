"""Reads a recording's view, and queues the work that follows from it."""

from sqlmodel import Session, select

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder
from benchside.db import fetch
from benchside.db.tables import HostedCopy, Job, JobKind, Recording, Track
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.prompts.view import Camera, View
from benchside.recordings import exclusions


class DiscardOptions(JobOptions):
    """Deleting the cuts, published videos and hosted copies that may show an excluded stretch."""

    kind = JobKind.DISCARD

    view_key: str  # of the view that gave cause, so that a job that is nearly done is not taken for this one


class CopyOptions(JobOptions):
    """Making a view's full copy, for an export."""

    kind = JobKind.COPY

    track_id: str | None


def of(db: Session, recording: Recording) -> View:
    return through(db, recording, recording.view_track_id)


def through(db: Session, recording: Recording, track_id: str | None) -> View:
    """The view through one track, such as the one that a release was frozen with. None is the main track."""
    camera = _camera(db, track_id)
    if track_id and not camera:
        raise InputError(
            f"The camera that models were shown of {recording.name} has been removed. "
            "Freeze a new release, which takes the view that is chosen now."
        )
    excluded = tuple(exclusions.periods(db, recording.id))
    return View(MediaFolder.of(recording.id), recording.duration or 0, camera, excluded)


def has_picture(recording: Recording) -> bool:
    return recording.media_ready and bool(recording.has_video or recording.view_track_id)


def is_current(db: Session, view: View) -> bool:
    """Whether the same stretches are still excluded, and its camera still lies where it did."""
    camera = _camera(db, view.camera.track_id if view.camera else None)
    return (camera, tuple(exclusions.periods(db, view.recording_id))) == (view.camera, view.excluded)


def _camera(db: Session, track_id: str | None) -> Camera | None:
    track = db.get(Track, track_id) if track_id else None
    return Camera(track.id, track.position + 1, track.offset, track.drift, track.duration) if track else None


def discard_outdated(db: Session, view: View) -> None:
    """Call this once more of a recording is excluded. No job is queued if nothing was ever made of it."""
    is_hosted = db.exec(select(HostedCopy.id).where(HostedCopy.recording_id == view.recording_id)).first()
    if is_hosted or view.folder.cuts.exists() or view.folder.published.exists():
        recording = fetch(db, Recording, view.recording_id)
        title = f"Delete outdated clips of {recording.name}"
        jobs.add_for_recording(db, recording, title, DiscardOptions(view_key=view.key))


def start_copy(db: Session, view: View) -> Job:
    recording = fetch(db, Recording, view.recording_id)
    options = CopyOptions(track_id=view.camera.track_id if view.camera else None)
    return jobs.add_for_recording(db, recording, f"Make the exported video of {recording.name}", options)
