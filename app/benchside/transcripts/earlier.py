"""Transcripts that have been replaced, kept as files that import again."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlmodel import Session

from benchside.errors import BenchsideError, NotFoundError
from benchside.formats.transcript import write_transcript
from benchside.recordings.models import Recording
from benchside.settings import get_settings
from benchside.transcripts.service import lines_of, plain


@dataclass(frozen=True)
class Earlier:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def replaced_at(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime, UTC)


def folder_of(recording_id: str) -> Path:
    """Not among the media, which is cleared away when a file turns out to be damaged."""
    return get_settings().home / "transcripts" / recording_id


def keep(db: Session, recording: Recording) -> None:
    if lines := lines_of(db, recording.id):
        path = folder_of(recording.id) / f"version-{recording.transcript_version:06}.json"
        write_whole(path, write_transcript([plain(line) for line in lines]))


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise BenchsideError(
            f"{path} could not be written: {error.strerror}. The transcript is as it was."
        ) from error


def of(recording: Recording) -> list[Earlier]:
    """The latest first."""
    return [Earlier(path) for path in sorted(folder_of(recording.id).glob("version-*.json"), reverse=True)]


def named(recording: Recording, name: str) -> Earlier:
    for each in of(recording):
        if each.name == name:
            return each
    raise NotFoundError(f"{recording.name} has no such earlier transcript.")
