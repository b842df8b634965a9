"""Creates the home, and brings its database up to date with the migrations."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection
from sqlmodel import SQLModel

from benchside.core.errors import BenchsideError
from benchside.core.paths import bundled
from benchside.core.settings import get_settings
from benchside.db import archive, search_index
from benchside.db.locks import advisory_lock
from benchside.db.session import database_name, engine, on_postgresql, snapshot, storage_errors
from benchside.db.tables.base import now


@contextmanager
def migration_transaction() -> Iterator[Connection]:
    """A transaction in which tables may be altered. Only one process has it at a time."""
    if on_postgresql():
        with engine().begin() as connection:
            advisory_lock(connection, "migrate")
            yield connection
        return
    with FileLock(get_settings().home / "migrate.lock"), engine().connect() as connection:
        connection.detach()
        # SQLite alters a table by dropping it, which would also delete every row that refers to it.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        # Python's driver commits each table change by itself unless a transaction is already open.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
        if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise BenchsideError(f"A row of “{broken[0]}” refers to nothing, so no change was made.")
        connection.commit()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection, "metadata": SQLModel.metadata})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def upgrade(connection: Connection) -> None:
    """Run the migrations that are due, and build the search index of what they leave."""
    search_index.drop(connection)
    command.upgrade(alembic_config(connection), "head")
    search_index.create(connection)


@cache
def known_revisions() -> tuple[str, ...]:
    """The ids of the bundled migrations, newest first."""
    return tuple(each.revision for each in ScriptDirectory.from_config(alembic_config()).walk_revisions())


def stored_revision() -> str | None:
    """The database's last migration, or None if it is new. Nothing is written."""
    file = Path(str(engine().url.database))
    if not on_postgresql() and not (file.exists() and file.stat().st_size):
        return None
    with engine().connect() as connection:
        revision = archive.revision_of(connection)
    if revision and revision not in known_revisions():
        engine().dispose()
        raise BenchsideError(f"{database_name()} was written by a newer Benchside. Upgrade to open it.")
    return revision


def automatic_backups() -> list[Path]:
    """The copies of the rows that were made before each upgrade."""
    return sorted((get_settings().home / "backups").glob("database-*-????????T??????.zip"))


def open_home() -> None:
    """Create the home if it is new, and bring its database up to date, having backed it up."""
    home, newest = get_settings().home, known_revisions()[0]
    with storage_errors():
        revision = stored_revision()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if revision == newest and search_index.exists(engine()):
            return
        with migration_transaction() as connection:
            # Another process may have got here first.
            if (revision := archive.revision_of(connection)) not in (None, newest):
                with snapshot() as before:
                    archive.write(home / "backups" / f"database-{revision}-{now():%Y%m%dT%H%M%S}.zip", before)
            upgrade(connection)
