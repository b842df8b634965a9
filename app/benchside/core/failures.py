"""Recognises the failures that any write can meet, whichever library reports them."""

import errno
import logging
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchside.core.errors import BenchsideError, DiskFullError, InputError

DISK_FULL = "The disk is full. Free some space, then try again."
BROKEN_TEXT = "The text holds a broken character, such as half of an emoji. Delete it, then try again."
POSTGRESQL_DISK_FULL = "53100"
NO_ROOM_BYTES = 2**20
RETRY_SECONDS = 2

log = logging.getLogger(__name__)


def explained(error: BaseException | None) -> BenchsideError | None:
    """The error as a user should read it, or None if it is a fault in Benchside."""
    if isinstance(error, BenchsideError):
        return error
    while error is not None:
        if is_disk_full(error):
            return DiskFullError(DISK_FULL)
        if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
            return InputError(BROKEN_TEXT)
        error = error.__cause__ or getattr(error, "orig", None)
    return None


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):  # as when it cannot make its side files
        return _home_is_full()
    return code == sqlite3.SQLITE_FULL or getattr(error, "sqlstate", None) == POSTGRESQL_DISK_FULL


@contextmanager
def exit_on_known_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if known := explained(error):
            sys.exit(f"Error: {known}")
        if isinstance(error, OSError) and error.filename:
            sys.exit(f"Error: {error.filename}: {error.strerror}.")
        raise


def once_there_is_room(write: Callable[[], object]) -> None:
    """For a worker, which has nobody to hand the failure to."""
    warned = False
    while True:
        try:
            write()
            return
        except Exception as error:
            if not isinstance(explained(error), DiskFullError):
                raise
        if not warned:
            log.warning("The disk is full. Jobs wait until you free some space.")
        warned = True
        time.sleep(RETRY_SECONDS)


def _home_is_full() -> bool:
    from benchside.core.settings import get_settings  # slow to load, and most commands never need it

    home = get_settings().home
    return home.exists() and shutil.disk_usage(home).free < NO_ROOM_BYTES
