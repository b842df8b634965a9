"""Where the home keeps a data set's videos. Each is named by all that decides its pictures, so none is stale.

They lie in their recording's media folder, so they are erased with it, and backups leave them out.
"""

import math
import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from sqlmodel import Session

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.core.wording import clock
from benchside.db import fetch
from benchside.db.tables import Recording, Release, Track
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside.publishing.rows import HubDataset, PublishedVideo
from benchside.recordings import media, tracks


@dataclass(frozen=True)
class RecordingVideos:
    """The videos that are cut from one recording."""

    view: View
    source: Path
    blacked_out: list[Period]  # besides what the view hides
    folder: Path
    periods: dict[Path, Period]  # by the file in `folder`
    files: dict[str, Path]  # by the path in the data set. Two items with the same clip share a file

    def missing(self) -> dict[Path, Period]:
        return {path: period for path, period in self.periods.items() if not path.exists()}


def of_dataset(db: Session, release: Release, dataset: HubDataset) -> list[RecordingVideos]:
    return [of_recording(db, release, video) for video in dataset.videos]


def of_recording(db: Session, release: Release, video: PublishedVideo) -> RecordingVideos:
    recording = fetch(db, Recording, video.view.recording_id)
    view, folder = video.view, _folder(recording.id, release.id)
    camera = fetch(db, Track, view.camera.track_id) if view.camera else None
    source, _ = tracks.playable(db, camera) if camera else media.playable(db, recording)
    intro = max(video.intro, recording.intro_seconds)
    blacked_out, stat = [Period(0, intro)] if intro else [], source.stat()
    wanted = video.clips | ({video.path: Period(0, math.ceil(video.duration))} if video.path else {})

    def file_of(period: Period) -> Path:
        basis = f"{stat.st_size} {stat.st_mtime_ns} {Focus()} {blacked_out!r} {period!r}"
        return folder / f"{sha256(basis.encode()).hexdigest()[:20]}{view.key}.mp4"

    periods = {file_of(period): period for period in wanted.values()}
    files = {name: file_of(period) for name, period in wanted.items()}
    return RecordingVideos(view, source, blacked_out, folder, periods, files)


def longer_intros(db: Session, dataset: HubDataset) -> list[str]:
    """Warn of each intro that has grown since the release was frozen."""
    return [
        f"The intro of {recording.name} now ends at {clock(recording.intro_seconds)}, later than in this "
        "release. All of it is blacked out, so some items may lose pictures that models were shown. "
        "Freeze a new release to avoid that."
        for video in dataset.videos
        if (recording := fetch(db, Recording, video.view.recording_id)).intro_seconds > video.intro
    ]


def discard(recording_id: str, release_id: str) -> None:
    shutil.rmtree(_folder(recording_id, release_id), ignore_errors=True)


def _folder(recording_id: str, release_id: str) -> Path:
    return MediaFolder.of(recording_id).published / release_id
