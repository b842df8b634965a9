"""The leaderboard's two caches, which can be rebuilt from responses and revisions, and imported files."""

from typing import Any

from benchside.db.tables.base import Row, belongs_to, json_dict


class PackedResponses(Row, table=True):
    """A run's responses in one compact value, which is quick to read."""

    __tablename__ = "sheet"

    run_id: str = belongs_to("run")
    attempt: int | None = None  # of the run's job, when this was written
    answers: bytes


class ShortcutScoreCache(Row, table=True):
    """How each no-video rule does on each of a project's revisions, packed."""

    __tablename__ = "crib"

    project_id: str = belongs_to("project")
    rules: str  # their names, in order
    entries: bytes


class ResultsFile(Row, table=True):
    """Where an imported run came from, with the keys that Benchside does not know."""

    __tablename__ = "results_file"

    run_id: str = belongs_to("run")
    name: str
    extra: dict[str, Any] = json_dict()
    row_extra: dict[str, Any] = json_dict()  # by response
