"""Changes to many rows, made in transactions so short that nobody's save waits for them.

Each can be repeated, and goes on from where a crash stopped it.
"""

import time
from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Executable, Table, select
from sqlmodel import SQLModel

from benchside.db.session import engine

ROWS_A_STEP = 250


def table_of(rows: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(rows.__tablename__)]


def delete_in_steps(table: Table, condition: ColumnElement[bool]) -> None:
    """What refers to a row is dealt with first, so that no step cascades."""
    tables = table.metadata.tables.values()
    references = [key for each in tables for key in each.foreign_keys if key.references(table)]
    for ids in _batches(table, condition):
        for key in references:
            if key.ondelete == "CASCADE":
                delete_in_steps(key.parent.table, key.parent.in_(ids))
            else:
                update_in_steps(key.parent.table, key.parent.in_(ids), **{key.parent.name: None})
        _write(table.delete().where(table.c.id.in_(ids)))


def update_in_steps(table: Table, condition: ColumnElement[bool], **values: object) -> None:
    """A row that has the `values` must no longer meet the `condition`."""
    for ids in _batches(table, condition):
        _write(table.update().where(table.c.id.in_(ids)).values(values))


def _batches(table: Table, condition: ColumnElement[bool]) -> Iterator[Sequence[str]]:
    while True:
        with engine().connect() as connection:
            ids = connection.scalars(select(table.c.id).where(condition).limit(ROWS_A_STEP)).all()
        if not ids:
            return
        yield ids


def _write(statement: Executable) -> None:
    began = time.monotonic()
    with engine().begin() as connection:
        connection.execute(statement)
    time.sleep(min(time.monotonic() - began, 0.1))  # SQLite's writers do not queue, so they need a gap.
