from pathlib import PurePath
from typing import Any

from sqlalchemy import BigInteger, UniqueConstraint
from sqlmodel import Field

from benchside.db.tables.base import DatedRow, Row, belongs_to, json_dict, json_list, refers_to, stored_as


class Recording(DatedRow, table=True):
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    project_id: str = belongs_to("project")
    name: str
    former_names: list[str] = json_list()  # releases and jobs keep the name that it had at the time
    description: str = ""
    fields: dict[str, str] = json_dict()
    interview_of_id: str | None = refers_to("recording")
    duration: float | None = None
    intro_seconds: float = 0
    speakers: int | None = None  # how many people speak, if known
    has_video: bool = False
    has_audio: bool = False
    media_ready: bool = False
    transcript_version: int = 0  # 0 until there is a whole transcript
    transcribed_until: float = 0  # how far an unfinished transcription has come
    timeline_basis: str = ""  # a digest of the scenes and clip states that its timeline was made from
    change_count: int = stored_as("turns", 0)  # rises whenever its lines or spans may have changed
    imported: dict[str, str] = json_dict()  # digests of what files have given it
    extra: dict[str, Any] = json_dict()

    @property
    def names(self) -> list[str]:
        return [self.name, *self.former_names]


class MediaFile(Row, table=True):
    """One file as the camera wrote it. A recording's files follow each other on one clock."""

    __tablename__ = "media_file"
    __table_args__ = (UniqueConstraint("recording_id", "position"),)

    recording_id: str = belongs_to("recording")
    position: int = 0
    name: str
    path: str  # relative to the recording's folder of originals, or absolute if the file is linked
    size: int = Field(sa_type=BigInteger)
    fingerprint: str
    duration: float
    browser_type: str | None  # its MIME type, if browsers play it as it is

    @property
    def linked(self) -> bool:
        return PurePath(self.path).is_absolute()


class GoalDocument(Row, table=True):
    __tablename__ = "goal_document"
    __table_args__ = (UniqueConstraint("recording_id", "name"),)

    recording_id: str = belongs_to("recording")
    name: str
    text: str
