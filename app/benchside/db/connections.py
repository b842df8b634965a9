"""Opens and configures connections to SQLite and PostgreSQL."""

import sqlite3
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

POOL_SIZE = 12
POOL_OVERFLOW = 4  # leaves room for a transaction that begins within another
CONNECT_TIMEOUT = 10  # seconds


def open_engine(url: URL) -> Engine:
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, pool_size=POOL_SIZE, max_overflow=-1)
        event.listen(engine, "connect", _configure_sqlite)
    else:
        engine = create_engine(
            url,
            pool_size=POOL_SIZE,
            max_overflow=POOL_OVERFLOW,
            pool_timeout=120,
            pool_pre_ping=True,
            connect_args={"connect_timeout": CONNECT_TIMEOUT, "client_encoding": "utf8"},
        )
        event.listen(engine, "connect", _configure_postgresql)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(connection: Any, _record: object) -> None:
    from psycopg.types.string import StrDumperUnknown

    class NulReplacingDumper(StrDumperUnknown):
        """PostgreSQL cannot hold NUL. One character takes its place, so that offsets stay true."""

        def dump(self, text: str) -> Any:
            return super().dump(text.replace("\0", "\N{REPLACEMENT CHARACTER}"))

    connection.adapters.register_dumper(str, NulReplacingDumper)
    # Keepalives free the rows locked by a machine that has lost power in half a minute, not two hours.
    connection.execute(
        "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
    )
    # A query that only looks costly would be compiled, which takes a hundred times as long as running it.
    connection.execute("SET jit = off")
    connection.commit()
