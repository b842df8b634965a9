import shutil
from contextlib import suppress

from dbos import DBOS
from sqlmodel import col, select

from benchside.annotation.transcripts import versions
from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder, clear_incoming
from benchside.core.wording import counted
from benchside.db import engine, on_postgresql, transaction
from benchside.db.tables import HostedCopy
from benchside.operations.deletion import EraseOptions
from benchside_workers.engine.attempt import Attempt, Reporter


@DBOS.step(name="erase")
def run(attempt: Attempt) -> str:
    options, report = EraseOptions.of(attempt.job()), Reporter(attempt)
    report("Erasing its files", None)
    _erase_files(options)
    _scrub_database()
    with transaction() as db:
        of_recordings = col(HostedCopy.recording_id).in_(options.recording_ids)
        copies = db.exec(select(HostedCopy).where(of_recordings)).all()
    if copies:
        from benchside_workers.providers.gemini.cleanup import delete_copies

        report("Deleting what Gemini holds", None)
        delete_copies(copies)
    reminder = f" Delete its {counted(options.linked, 'linked original')} yourself." if options.linked else ""
    return f"Erased.{reminder}"


def _erase_files(options: EraseOptions) -> None:
    try:
        for job_id in options.job_ids:
            clear_incoming(job_id)
        for id_ in options.recording_ids:
            for folder in (MediaFolder.of(id_).path, versions.folder_of(id_)):
                with suppress(FileNotFoundError):
                    shutil.rmtree(folder)
    except OSError as error:
        raise BenchsideError(f"{error.filename} could not be deleted: {error.strerror}.") from error


def _scrub_database() -> None:
    """SQLite leaves deleted text in its free pages and its log."""
    if not on_postgresql():
        with engine().connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
