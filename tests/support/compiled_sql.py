"""Lets the tests' SQLite homes share their compiled SQL.

Each home has its own engine, and compiling a statement for it takes many times longer than running it.
"""

from sqlalchemy import NullPool, create_engine
from sqlalchemy.util import LRUCache

from benchside.db import connections, session


def share_between_homes():
    # SQLAlchemy keeps a compiled statement under its dialect, so the engines must have the same one.
    with create_engine("sqlite://", poolclass=NullPool).connect() as connection:
        dialect, compiled = connection.dialect, LRUCache(5000)

    def open_engine(url):
        engine = connections.open_engine(url)
        if engine.dialect.name == dialect.name:
            engine.dialect = dialect
            engine.update_execution_options(compiled_cache=compiled)
        return engine

    session.open_engine = open_engine
