from typing import Any

from sqlalchemy import UniqueConstraint

from benchside.tables import DatedRow, Row, belongs_to, json_dict


class Release(DatedRow, table=True):
    """A named, frozen list of revisions."""

    __table_args__ = (UniqueConstraint("project_id", "name"),)

    project_id: str = belongs_to("project")
    name: str
    content_hash: str
    context: dict[str, Any] = json_dict()  # by recording: the duration, intro and text that evaluation needs


class ReleasedRevision(Row, table=True):
    __tablename__ = "released_revision"
    __table_args__ = (UniqueConstraint("release_id", "revision_id"),)

    release_id: str = belongs_to("release")
    revision_id: str = belongs_to("revision")
