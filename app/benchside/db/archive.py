"""A backup is a ZIP file of `benchside.json`, `tables/NAME.jsonl` and `files/PATH`."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from alembic.migration import MigrationContext
from pydantic import BaseModel
from sqlalchemy import Connection

from benchside.core.errors import BenchsideError, ConflictError, InputError
from benchside.db import json_rows
from benchside.db.tables.base import now

MANIFEST = "benchside.json"
FILES_PREFIX = "files/"
COPY_BUFFER_BYTES = 2**20
ZIP_EPOCH = 315532800  # 1980, the earliest time that the format can hold


class Manifest(BaseModel):
    version: str  # of the Benchside that wrote it
    revision: str  # the database's last migration
    made_at: datetime
    rows: dict[str, int] = {}  # by table
    files: int = 0


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"


def write(target: Path, snapshot: Connection, files: Iterable[tuple[str, BinaryIO]] = ()) -> Manifest:
    """Each of `files` comes with its path in the home. The snapshot is released before they are copied."""
    manifest = Manifest(version=version("benchside"), revision=revision_of(snapshot) or "", made_at=now())
    with _atomic_file(target) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for table in json_rows.tables_of(snapshot):
            manifest.rows[table.name] = 0
            with archive.open(table_entry(table.name), "w", force_zip64=True) as entry:
                for line in json_rows.dump(snapshot, table):
                    entry.write(line)
                    manifest.rows[table.name] += 1
        snapshot.rollback()
        for name, source in files:
            # Files are stored uncompressed, since video does not shrink.
            modified_at = time.gmtime(max(os.fstat(source.fileno()).st_mtime, ZIP_EPOCH))[:6]
            with archive.open(ZipInfo(FILES_PREFIX + name, modified_at), "w", force_zip64=True) as entry:
                shutil.copyfileobj(source, entry, COPY_BUFFER_BYTES)
            manifest.files += 1
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


@contextmanager
def _atomic_file(target: Path) -> Iterator[BinaryIO]:
    """A file that only its owner can read, and that gets its name once it is all on disk."""
    partial = target.with_name(f".{target.name}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                if target.exists():
                    raise InputError(f"{target} is there already. Choose another name.")
                stream.truncate()  # A backup that was killed may have left something.
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    except BlockingIOError as error:
        raise ConflictError(f"Another backup is being written to {target}. Choose another name.") from error
    except OSError as error:
        cause = f"{error.strerror} ({error.filename})" if error.filename else error.strerror
        raise BenchsideError(f"The backup {target} could not be written: {cause}.") from error
