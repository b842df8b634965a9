"""A repeated transcription builds up in a file, so that the current one stays until it is complete."""

from pathlib import Path

from pydantic import BaseModel

from benchside.annotation.transcripts import versions
from benchside.db.tables import Job
from benchside.formats.transcript import TranscriptLine


class TranscriptDraft(BaseModel):
    until: float = 0
    language: str | None = None
    lines: list[TranscriptLine] = []

    @classmethod
    def of(cls, job: Job) -> "TranscriptDraft":
        return cls.model_validate_json(_path(job).read_bytes()) if _path(job).exists() else cls()

    def save(self, job: Job) -> None:
        versions.write_atomically(_path(job), self.model_dump_json().encode())

    @staticmethod
    def discard(job: Job) -> None:
        _path(job).unlink(missing_ok=True)


def _path(job: Job) -> Path:
    return versions.folder_of(str(job.recording_id)) / f"draft-{job.id}.json"
