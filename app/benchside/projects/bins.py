"""A project's bin holds what was deleted from it.

A bin is a project that has no members, so a row that is moved there leaves every page and query at once.
"""

from sqlmodel import Session, col

from benchside.db import insert, lock_row
from benchside.db.tables import Project, Release

_SUFFIX = ".bin"
IS_IN_USE = ~col(Project.name).startswith(col(Project.id))  # neither a bin nor a deleted project


def id_of(project_id: str) -> str:
    return project_id + _SUFFIX


def open_for(db: Session, project_id: str) -> str:
    """Return the bin's id. Other deletions in the project wait until this transaction ends."""
    bin_id = id_of(project_id)
    lock_row(db, Project, project_id)
    if db.get(Project, bin_id) is None:
        insert(db, Project(id=bin_id, name=bin_id))
    return bin_id


def freed_name(row: Project | Release) -> str:
    """What a row is called while it is deleted, so that another can take its name."""
    return f"{row.id} {own_name(row)}"


def own_name(row: Project | Release) -> str:
    return row.name.removeprefix(f"{row.id} ")
