"""Checks that there is disk space for new files, and deletes abandoned ones."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlmodel import Session

from benchside.core.errors import BenchsideError, DiskFullError, InputError
from benchside.core.failures import is_disk_full
from benchside.core.paths import incoming_folder
from benchside.db.tables import Job, JobState

MAX_IDLE_SECONDS = 3 * 24 * 3600
DERIVED_SHARE = 0.1  # the size of the sound and the small copy, as a share of the original's


def ensure_space(db: Session, what: str, size: int, received: int = 0, *, can_link: bool = False) -> None:
    """Clear away what was abandoned, then refuse `what` unless the rest of it fits."""
    incoming_folder().mkdir(exist_ok=True)
    _clear_abandoned(db)
    needed, free = size * (1 + DERIVED_SHARE) - received, shutil.disk_usage(incoming_folder()).free
    if needed > free:
        otherwise = "or use the file where it is, with `benchside import --link`"
        raise InputError(
            f"{what} needs {_format_size(needed)}, but Benchside’s disk has {_format_size(free)} free. "
            f"Free some space on it, {otherwise if can_link else 'then try again'}."
        )


@contextmanager
def disk_errors(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            message = f"{what} could not be stored: the disk is full. Free some space, then try again."
            raise DiskFullError(message) from error
        raise BenchsideError(f"{what} could not be stored: {error.strerror}.") from error


def _clear_abandoned(db: Session) -> None:
    for path in incoming_folder().iterdir():
        with suppress(FileNotFoundError):  # A worker may take a file at any moment.
            if time.time() - path.stat().st_mtime > MAX_IDLE_SECONDS and not _job_needs_files(db, path.stem):
                remove = shutil.rmtree if path.is_dir() else Path.unlink
                remove(path)


def _job_needs_files(db: Session, job_id: str) -> bool:
    job = db.get(Job, job_id)
    return job is not None and job.state != JobState.DONE and job.can_retry


def _format_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
