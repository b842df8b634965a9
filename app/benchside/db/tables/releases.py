from typing import Any

from sqlalchemy import UniqueConstraint

from benchside.db.tables.base import DatedRow, Row, belongs_to, json_dict, json_list, refers_to


class Release(DatedRow, table=True):
    """A named, frozen list of revisions."""

    __table_args__ = (UniqueConstraint("project_id", "name"),)

    project_id: str = belongs_to("project")
    name: str
    author_id: str | None = refers_to("account")
    hard_by: str = ""  # the id of the model whose blind misses it holds, if it is a hard subset
    content_hash: str
    audit: dict[str, Any] = json_dict()  # by stage, as `benchside audit --json` has it
    figures: dict[str, Any] = json_dict()  # of review and agreement, as `ReleaseFigures` has them
    card: str
    card_entries: dict[str, str] = json_dict()  # what its owners add to the published card, by field
    withdrawals: list[str] = json_list()  # a marker for each recording that was since deleted for good


class ReleasedRecording(Row, table=True):
    """The files are kept as they were written, so that no edit, and no later Benchside, changes an export."""

    __tablename__ = "released_recording"

    release_id: str = belongs_to("release")
    recording_id: str | None = refers_to("recording")
    name: str
    neutral_name: str
    fields: dict[str, str] = json_dict()  # only those that were chosen for the release
    view_track_id: str | None = None  # as the recording had it. It stays if the track is removed
    archive: bytes  # a zip file of the recording's folder, without its media


class ReleasedRevision(Row, table=True):
    __tablename__ = "released_revision"
    __table_args__ = (UniqueConstraint("release_id", "revision_id"),)

    release_id: str = belongs_to("release")
    revision_id: str = belongs_to("revision")
