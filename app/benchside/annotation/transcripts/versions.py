"""Transcripts that have been replaced, kept as files that import again."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlmodel import Session

from benchside.annotation.transcripts.service import lines_of, to_transcript_line
from benchside.core.errors import BenchsideError, DiskFullError, NotFoundError
from benchside.core.failures import is_disk_full
from benchside.core.settings import get_settings
from benchside.db.tables import Recording
from benchside.formats.transcript import write_transcript


@dataclass(frozen=True)
class TranscriptVersion:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def replaced_at(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime, UTC)


def folder_of(recording_id: str) -> Path:
    """The folder is apart from the media, which is deleted when a file turns out to be damaged."""
    return get_settings().home / "transcripts" / recording_id


def save(db: Session, recording: Recording) -> None:
    if lines := lines_of(db, recording.id):
        path = folder_of(recording.id) / f"version-{recording.transcript_version:06}.json"
        write_atomically(path, write_transcript([to_transcript_line(line) for line in lines]))


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise (DiskFullError if is_disk_full(error) else BenchsideError)(
            f"{path} could not be written: {error.strerror}. The transcript is as it was."
        ) from error


def of_recording(recording: Recording) -> list[TranscriptVersion]:
    newest_first = sorted(folder_of(recording.id).glob("version-*.json"), reverse=True)
    return [TranscriptVersion(path) for path in newest_first]


def named(recording: Recording, name: str) -> TranscriptVersion:
    for version in of_recording(recording):
        if version.name == name:
            return version
    raise NotFoundError(f"{recording.name} has no such earlier transcript.")
