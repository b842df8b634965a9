from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlmodel import Session, SQLModel

from benchside import schema
from benchside.bundled import bundled
from benchside.connections import open_engine
from benchside.errors import BenchsideError, InputError, NotFoundError
from benchside.maintenance import archive
from benchside.settings import get_settings
from benchside.tables import now

T = TypeVar("T", bound=SQLModel)


def engine() -> Engine:
    settings = get_settings()
    return _engine(settings.database_url, settings.home)


@cache
def _engine(url: str | None, home: Path) -> Engine:
    return open_engine(_parsed(url) if url else URL.create("sqlite", database=str(home / "benchside.sqlite")))


def _parsed(text: str) -> URL:
    # The text is never repeated, since it holds a password.
    refusal = InputError("BENCHSIDE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise refusal from None
    if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database:
        return url
    raise refusal


def on_postgresql() -> bool:
    return engine().dialect.name == "postgresql"


@contextmanager
def transaction() -> Iterator[Session]:
    """A session that commits if the block succeeds. Its rows stay readable afterwards."""
    with Session(engine(), expire_on_commit=False) as db:
        yield db
        db.commit()


def insert(db: Session, row: T) -> T:
    """Write a row at once, so that the rows which refer to it can follow."""
    db.add(row)
    db.flush()
    return row


def fetch(db: Session, table: type[T], row_id: str | None) -> T:
    row = db.get(table, row_id) if row_id else None
    if row is None:
        raise NotFoundError(f"There is no such {table.__name__.lower()}.")
    return row


def queue_for(db: Session | Connection, name: str) -> None:
    """Hold `name` until commit. For where there is no row to hold, and SQLite has its single writer."""
    if on_postgresql():
        db.scalar(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A connection that sees the database as it is now, whatever is written meanwhile."""
    with engine().connect() as connection:
        if on_postgresql():
            connection.execution_options(isolation_level="REPEATABLE READ")
        else:
            connection.exec_driver_sql("BEGIN")
        archive.revision_of(connection)  # The first read fixes the moment.
        yield connection


@contextmanager
def restructuring() -> Iterator[Connection]:
    """A transaction in which tables may change, and which one process has at a time."""
    if on_postgresql():
        with engine().begin() as connection:
            queue_for(connection, "migrate")
            yield connection
        return
    with FileLock(get_settings().home / "migrate.lock"), engine().connect() as connection:
        connection.detach()
        # SQLite alters a table by dropping it, which would take along every row that belongs to it.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        # Python's driver commits each table change by itself unless a transaction is already open.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
        if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise BenchsideError(f"A row of “{broken[0]}” refers to nothing, so no change was made.")
        connection.commit()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection, "metadata": schema.metadata})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def known_revisions() -> list[str]:
    """The newest comes first."""
    return [script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()]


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


def database_name() -> str:
    url = engine().url
    return (
        f"The database “{url.database}” on {url.host or 'this machine'}"
        if on_postgresql()
        else str(url.database)
    )


@contextmanager
def explaining_storage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BenchsideError(
            f"{get_settings().home}: {error.strerror}. Set BENCHSIDE_HOME to a folder that you can write to."
        ) from error
    except DatabaseError as error:
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        remedy = "the server and BENCHSIDE_DATABASE_URL" if on_postgresql() else "the file and its disk"
        raise BenchsideError(f"{database_name()} cannot be used: {cause}. Check {remedy}.") from error


def open_home() -> None:
    """Create the home if it is new, and bring its database up to date, having backed it up."""
    home, newest = get_settings().home, known_revisions()[0]
    with explaining_storage():
        revision = stored_revision()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if revision == newest:
            return
        with restructuring() as connection:
            # Another process may have got here first.
            if (revision := archive.revision_of(connection)) not in (None, newest):
                with snapshot() as before:
                    archive.write(home / "backups" / f"database-{revision}-{now():%Y%m%dT%H%M%S}.zip", before)
            command.upgrade(alembic_config(connection), "head")
