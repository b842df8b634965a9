from dataclasses import dataclass
from pathlib import Path

from benchside.settings import get_settings


@dataclass(frozen=True)
class MediaFolder:
    """Where one recording's media lives. All but the originals can be made again."""

    path: Path

    @classmethod
    def of(cls, recording_id: str) -> "MediaFolder":
        return cls(get_settings().home / "media" / recording_id)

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
    def small(self) -> Path:
        """A silent copy, 480 px wide at one frame a second, from which clips and frames are cut."""
        return self.path / "small.mp4"

    @property
    def cuts(self) -> Path:
        return self.path / "cuts"


def incoming(job_id: str) -> Path:
    """Where a new file waits for the job that prepares it."""
    return get_settings().home / "incoming" / job_id
