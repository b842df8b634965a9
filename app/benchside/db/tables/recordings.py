from enum import StrEnum
from pathlib import PurePath
from typing import Any

from sqlalchemy import BigInteger, UniqueConstraint
from sqlmodel import AutoString, Field

from benchside.core.paths import MediaFolder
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
    # None is the main track. A foreign key here would make a cycle, which a backup could not restore.
    sound_track_id: str | None = None  # what is heard and transcribed
    view_track_id: str | None = None  # what models see
    sound_chosen: bool = False  # by the owner, so that a new microphone does not take its place
    transcript_version: int = 0  # 0 until there is a whole transcript
    transcribed_until: float = 0  # how far an unfinished transcription has come
    timeline_basis: str = ""  # a digest of the scenes and clip states that its timeline was made from
    change_count: int = stored_as("turns", 0)  # rises whenever its lines or spans may have changed
    imported: dict[str, str] = json_dict()  # digests of what files have given it
    extra: dict[str, Any] = json_dict()

    @property
    def names(self) -> list[str]:
        return [self.name, *self.former_names]

    @property
    def has_sound(self) -> bool:
        """On any track that is in use, whereas `has_audio` is about the main one."""
        return self.has_audio or self.sound_track_id is not None


class OriginalFile(Row):
    """One file as the camera wrote it. A track's files follow each other on one clock."""

    recording_id: str = belongs_to("recording")
    position: int = 0
    name: str
    path: str  # relative to its track's folder of originals, or absolute if the file is linked
    size: int = Field(sa_type=BigInteger)
    fingerprint: str
    duration: float
    browser_type: str | None  # its MIME type, if browsers play it as it is

    @property
    def linked(self) -> bool:
        return PurePath(self.path).is_absolute()


class MediaFile(OriginalFile, table=True):
    """A file of a recording's main track, which sets its clock and length."""

    __tablename__ = "media_file"
    __table_args__ = (UniqueConstraint("recording_id", "position"),)

    @property
    def folder(self) -> MediaFolder:
        return MediaFolder.of(self.recording_id)


class TrackAlignment(StrEnum):
    MATCHED = "matched"
    DOUBTFUL = "doubtful"
    SILENT = "silent"
    MANUAL = "manual"


class Track(DatedRow, table=True):
    """A further camera or microphone. It has a row only once its copies are ready."""

    __table_args__ = (UniqueConstraint("recording_id", "name"),)

    recording_id: str = belongs_to("recording")
    name: str
    position: int = 0
    duration: float
    has_video: bool = False
    has_audio: bool = False
    offset: float = 0  # when it begins, on the recording's clock
    drift: float = 0  # how much longer each of its seconds is, on the recording's clock
    alignment: TrackAlignment = Field(sa_type=AutoString)
    message: str = ""  # how the alignment came about, or why there is none
    speaker: str = ""  # empty unless it is one person's microphone

    @property
    def aligned(self) -> bool:
        """A track that is not is used for nothing."""
        return self.alignment in (TrackAlignment.MATCHED, TrackAlignment.MANUAL)

    @property
    def is_microphone(self) -> bool:
        return self.has_audio and not self.has_video

    @property
    def end(self) -> float:
        return self.to_recording_time(self.duration)

    @property
    def folder(self) -> MediaFolder:
        return MediaFolder.of(self.recording_id).track(self.id)

    def to_recording_time(self, time: float) -> float:
        return self.offset + time * (1 + self.drift)


class TrackFile(OriginalFile, table=True):
    __tablename__ = "track_file"
    __table_args__ = (UniqueConstraint("track_id", "position"),)

    track_id: str = belongs_to("track")

    @property
    def folder(self) -> MediaFolder:
        return MediaFolder.of(self.recording_id).track(self.track_id)


class GoalDocument(Row, table=True):
    __tablename__ = "goal_document"
    __table_args__ = (UniqueConstraint("recording_id", "name"),)

    recording_id: str = belongs_to("recording")
    name: str
    text: str
