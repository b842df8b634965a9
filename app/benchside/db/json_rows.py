"""Tables as lines of JSON, which read the same from either database.

The tables are reflected, since the database may be older than the models.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from sqlalchemy import JSON, Column, Connection, DateTime, LargeBinary, MetaData, Table, func, null, select

from benchside.db import search_index

BATCH_SIZE = 500

Values = dict[str, Any]


def tables_of(connection: Connection) -> list[Table]:
    """Each table comes after the tables that it refers to. The search index is left out."""
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: not search_index.owns(name))
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def counts(connection: Connection, tables: Iterable[Table]) -> dict[str, int | None]:
    return {table.name: connection.scalar(select(func.count()).select_from(table)) for table in tables}


def dump(connection: Connection, table: Table) -> Iterator[bytes]:
    for row in connection.execute(select(table).execution_options(yield_per=BATCH_SIZE)):
        values = {column.name: _to_json(column, value) for column, value in zip(table.c, row, strict=True)}
        yield json.dumps(values).encode() + b"\n"


def load(connection: Connection, contents: Iterable[tuple[Table, Iterable[bytes]]]) -> None:
    """References to a table that is not yet loaded, such as a row's own table, are filled in last."""
    loaded: set[Table] = set()
    postponed: list[tuple[Table, Values, Values]] = []
    for table, lines in contents:
        forward_keys = [key.parent.name for key in table.foreign_keys if key.column.table not in loaded]
        rows = (_from_json(table, json.loads(line)) for line in lines)
        while batch := list(islice(rows, BATCH_SIZE)):
            for row in batch:
                if references := {name: row[name] for name in forward_keys if row[name] is not None}:
                    identity = {key.name: row[key.name] for key in table.primary_key}
                    postponed.append((table, identity, references))
                    row.update(dict.fromkeys(references))
            connection.execute(table.insert(), batch)
        _advance_sequence(connection, table)
        loaded.add(table)
    for table, identity, references in postponed:
        connection.execute(table.update().filter_by(**identity).values(references))


def _to_json(column: Column[Any], value: Any) -> object:
    if isinstance(value, datetime):
        return (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)).isoformat()
    return b64encode(value).decode() if value is not None and isinstance(column.type, LargeBinary) else value


def _from_json(table: Table, row: Values) -> Values:
    for column in table.c:
        if (value := row[column.name]) is None:
            if column.nullable and isinstance(column.type, JSON):
                row[column.name] = null()
        elif isinstance(column.type, DateTime):
            row[column.name] = datetime.fromisoformat(value)
        elif isinstance(column.type, LargeBinary):
            row[column.name] = b64decode(value)
    return row


def _advance_sequence(connection: Connection, table: Table) -> None:
    """PostgreSQL would otherwise number new rows from 1 again."""
    if connection.dialect.name == "postgresql" and (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(f'"{table.name}"', column.name)
        connection.execute(select(func.setval(sequence, func.max(column))))
