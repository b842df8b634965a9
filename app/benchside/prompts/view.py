"""What models, published videos and exports show of a recording. `recordings.views.of` makes it."""

import math
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside.core.times import Period

MARGIN = 0.1  # seconds hidden on each side of an excluded stretch, since tracks are not lined up exactly


@dataclass(frozen=True)
class Camera:
    """A further track, and where it lies on the recording's clock."""

    track_id: str
    number: int  # among the recording's tracks, of which the main one is the first
    offset: float
    drift: float
    duration: float

    def to_recording(self, time: float) -> float:
        return self.offset + time * (1 + self.drift)

    def to_track(self, time: float) -> float:
        return (time - self.offset) / (1 + self.drift)

    @property
    def key(self) -> str:
        return _digest(self.track_id, float(self.offset), float(self.drift))


@dataclass(frozen=True)
class View:
    """One camera on the recording's clock, black where it does not reach and in every excluded stretch."""

    folder: MediaFolder  # the recording's own
    duration: float
    camera: Camera | None  # none for the main track
    excluded: tuple[Period, ...]

    @classmethod
    def plain(cls, folder: MediaFolder) -> "View":
        """The view of media that belongs to no recording."""
        return cls(folder, 0, None, ())

    @property
    def recording_id(self) -> str:
        return self.folder.path.name

    @property
    def is_plain(self) -> bool:
        return not (self.camera or self.excluded)

    @property
    def key(self) -> str:
        """Sets apart whatever is made from this view. A plain view has none, as in the first release."""
        return (self.camera.key if self.camera else "") + self.exclusions_key

    @property
    def exclusions_key(self) -> str:
        """`key` ends with this, so a file's name tells whether all that is excluded now is hidden in it."""
        times = [float(time) for period in self.excluded for time in period]
        return _digest(self.recording_id, times) if times else ""

    @property
    def cuts(self) -> Path:
        return self.folder.cuts / self.key

    @property
    def full_copy(self) -> Path:
        """Where the whole view is kept at full quality, with sound, once a job has made it."""
        return self.cuts / "full.mp4"

    def shows(self, time: float) -> bool:
        """Whether a still is worth taking at this time. What is really hidden is decided when it is cut."""
        if self.camera and not 0 <= self.camera.to_track(time) < self.camera.duration:
            return False
        return not any(math.floor(start) <= time <= end + MARGIN for start, end in self.excluded)


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:12]
