import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from dbos import DBOS
from sqlalchemy import URL, Connection, MetaData, NullPool, create_engine, func, inspect
from sqlmodel import col, select

from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.core.wording import counted
from benchside.db import engine, on_postgresql, transaction
from benchside.db.tables import UNFINISHED, Job
from benchside.operations import erasure
from benchside.operations.deletion import EraseOptions
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.engine.progress import Progress
from benchside_workers.providers.hosted_copies import delete_hosted_copies

ID_LENGTH = 36  # a workflow's id begins with its job's
COMPACTING_CACHE_KIB = 2**18


@DBOS.step(name="erase")
def run(attempt: Attempt) -> str:
    options, report = EraseOptions.of(attempt.job()), Reporter(attempt)
    report("Erasing its files", None)
    erasure.erase_files(options)
    report("Erasing its text", None)
    erasure.erase_rows(options)
    erasure.erase_files(options)  # A job that was cancelled just before may have written one more.
    _erase_workflows([*options.job_ids, *options.shared_job_ids], report)
    if not on_postgresql():
        _compact(Path(str(engine().url.database)), report)
    delete_hosted_copies(options.recording_ids, report)
    reminder = f" Delete its {counted(options.linked, 'linked original')} yourself." if options.linked else ""
    return f"Erased.{reminder}"


def _erase_workflows(job_ids: Collection[str], report: Progress) -> None:
    """DBOS keeps each step's result or error, in a file or a schema for each version of the workflows."""
    if on_postgresql():
        with engine().begin() as connection:
            for schema in inspect(connection).get_schema_names():
                if schema.startswith("workflows_"):
                    _delete_workflows(connection, schema, job_ids)
        return
    for path in get_settings().home.glob("workflows-*.sqlite"):
        url = URL.create("sqlite", database=str(path))
        with create_engine(url, poolclass=NullPool, connect_args={"timeout": 30}).begin() as connection:
            _delete_workflows(connection, None, job_ids)
        _compact(path, report)


def _delete_workflows(connection: Connection, schema: str | None, job_ids: Collection[str]) -> None:
    with transaction() as db:
        unfinished = db.exec(select(Job.id, Job.attempt).where(col(Job.state).in_(UNFINISHED)))
        retried = [Attempt(*each).workflow_id for each in unfinished]
    tables = MetaData()
    tables.reflect(connection, schema)
    for table in tables.tables.values():
        if (id_ := table.c.get("workflow_uuid")) is not None:
            of_jobs = func.substr(id_, 1, ID_LENGTH).in_(job_ids)
            connection.execute(table.delete().where(of_jobs, id_.not_in(retried)))


def _compact(path: Path, report: Progress) -> None:
    """SQLite leaves deleted text in its pages and its log, and keeps the log while anyone reads it."""
    report("Compacting the database", None)
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
            connection.execute(f"PRAGMA cache_size=-{COMPACTING_CACHE_KIB}")
            connection.executescript("PRAGMA wal_autocheckpoint=0; VACUUM; PRAGMA wal_checkpoint(PASSIVE)")
            connection.execute("PRAGMA busy_timeout=50")  # Saves wait while a checkpoint does.
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                time.sleep(0.5)
                report("Waiting for a backup, or another reader of the database, to finish", None)
    except sqlite3.OperationalError as error:
        raise BenchsideError(
            f"Deleted text is still in {path.name}, which could not be compacted: {error}."
        ) from error
