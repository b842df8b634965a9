"""What all tables have in common."""

from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

# SQLite can only alter constraints that have names.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}


def new_id() -> str:
    return str(uuid4())


def now() -> datetime:
    return datetime.now(UTC)


def json_list() -> Any:
    return Field(default_factory=list, sa_type=JSON)


def json_dict() -> Any:
    return Field(default_factory=dict, sa_type=JSON)


def belongs_to(table: str) -> Any:
    """A reference to the row that this one cannot outlive."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", index=True)


def optionally_belongs_to(table: str) -> Any:
    return Field(default=None, foreign_key=f"{table}.id", ondelete="CASCADE", index=True)


def refers_to(table: str) -> Any:
    """An optional reference to a row that may go first."""
    return Field(default=None, foreign_key=f"{table}.id", ondelete="SET NULL", index=True)


def stored_as(column: str, default: object = ...) -> Any:
    """A field whose column keeps the name that it was released with."""
    return Field(default=default, sa_column_kwargs={"name": column})


class Row(SQLModel):
    id: str = Field(default_factory=new_id, primary_key=True)


class DatedRow(Row):
    created_at: datetime = Field(default_factory=now)
