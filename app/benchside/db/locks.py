"""Locks that last until the transaction ends."""

from functools import cache

from sqlalchemy import Connection, RowMapping, Update, bindparam, func, select, update
from sqlmodel import Session, SQLModel

from benchside.core.errors import NotFoundError
from benchside.db.session import on_postgresql
from benchside.db.steps import table_of


def lock_row(db: Session | Connection, rows: type[SQLModel], key: str) -> RowMapping:
    """Wait for whoever else has locked or changed this row, and return its columns as they are then."""
    if isinstance(db, Session):
        db.flush()
        db = db.connection()
    if row := db.execute(_update_of_nothing(rows), {"locked_key": key}).mappings().first():
        return row
    raise NotFoundError(f"There is no such {rows.__name__.lower()}.")


@cache
def _update_of_nothing(rows: type[SQLModel]) -> Update:
    """SQLite has no FOR UPDATE. Setting the key would make it look for every row that refers to this one."""
    table = table_of(rows)
    [key] = table.primary_key
    other = next(column for column in table.columns if column is not key)
    return update(table).where(key == bindparam("locked_key")).values({other: other}).returning(table)


def advisory_lock(db: Session | Connection, name: str) -> None:
    """Lock `name`, where there is no row to lock. SQLite has one writer, so needs no lock."""
    if on_postgresql():
        db.scalar(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))
