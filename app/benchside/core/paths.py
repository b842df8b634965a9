"""Where files are kept: the bundled folders, each recording's media, and files waiting to be prepared."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchside.core.settings import get_settings


def bundled(name: str) -> Path:
    """A folder that ships beside the code: inside the package in a wheel, else at the repository root."""
    package = Path(__file__).parents[1]
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parents[1]) / name


@dataclass(frozen=True)
class MediaFolder:
    """Where one recording's media lives. All but the originals can be made again."""

    path: Path

    @classmethod
    def of(cls, recording_id: str) -> "MediaFolder":
        return cls(get_settings().home / "media" / recording_id)

    @property
    def tracks(self) -> Path:
        return self.path / "tracks"

    def track(self, track_id: str) -> "MediaFolder":
        """A further track's media, on that track's own clock."""
        return MediaFolder(self.tracks / track_id)

    @property
    def originals(self) -> Path:
        return self.path / "originals"

    @property
    def playable(self) -> Path:
        """A copy for browsers, made only when the original does not play in them."""
        return self.path / "playable.mp4"

    @property
    def audio(self) -> Path:
        """16 kHz mono 16-bit sound, for speech models."""
        return self.path / "audio.wav"

    @property
    def mixes(self) -> Path:
        """What is transcribed in place of `audio`, if another track is chosen or a stretch is excluded."""
        return self.path / "mixes"

    @property
    def small(self) -> Path:
        """A silent copy, 480 px wide at one frame a second, from which clips and frames are cut."""
        return self.path / "small.mp4"

    @property
    def peaks(self) -> Path:
        """The sound's loudness, one byte for each twentieth of a second."""
        return self.path / "peaks.bin"

    @property
    def thumbnails(self) -> Path:
        """200 evenly spaced pictures of 160 by 90, in rows of 20."""
        return self.path / "thumbnails.jpg"

    @property
    def cuts(self) -> Path:
        return self.path / "cuts"

    @property
    def published(self) -> Path:
        """The videos and clips of data sets, in a folder for each release."""
        return self.path / "published"

    @property
    def published_lock(self) -> Path:
        """Held while those are written or erased."""
        return self.path / ".published.lock"


def incoming_folder() -> Path:
    return get_settings().home / "incoming"


def incoming_file(job_id: str, position: int = 0) -> Path:
    """Where one of a recording's new files waits for the job that prepares them."""
    return incoming_folder() / f"{job_id}.{position}"


def incoming_copies(job_id: str) -> MediaFolder:
    """Where a new track's copies are made, so that its recording's folder changes only if it is accepted."""
    return MediaFolder(incoming_folder() / f"{job_id}.part")


def clear_incoming(job_id: str) -> None:
    shutil.rmtree(incoming_copies(job_id).path, ignore_errors=True)
    for path in incoming_folder().glob(f"{job_id}.*"):
        path.unlink(missing_ok=True)
