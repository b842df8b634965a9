import calendar
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from alembic import command
from sqlalchemy import Connection, MetaData, Row, select

from benchside.annotation.transcripts import versions
from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder, incoming_folder
from benchside.core.settings import get_settings
from benchside.db import archive, json_rows, search_index, session
from benchside.db.archive import Manifest
from benchside.db.migrations import (
    alembic_config,
    known_revisions,
    migration_transaction,
    stored_revision,
    upgrade,
)

FOLDERS = ("media", "transcripts", "incoming")


class Backup(NamedTuple):
    manifest: Manifest
    linked: list[str]  # originals that are outside the home, and so are left out
    missing: list[str]  # originals that should have been in the backup


def back_up(target: Path) -> Backup:
    """The database is not migrated first."""
    with session.storage_errors(), ExitStack() as stack:
        if stored_revision() is None:
            raise InputError(f"{get_settings().home} holds nothing to back up. Check BENCHSIDE_HOME.")
        # A worker may move an incoming file at any moment, so any that the snapshot could name are held open.
        incoming = _open_incoming(stack)
        snapshot = stack.enter_context(session.snapshot())
        incoming |= _open_incoming(stack)
        tables = {table.name: table for table in json_rows.tables_of(snapshot)}
        recording_ids = snapshot.scalars(select(tables["recording"].c.id)).all()
        # A home from before there were tracks has no table of their files.
        stored = (tables[name] for name in ("media_file", "track_file") if name in tables)
        originals = [row for table in stored for row in snapshot.execute(select(table))]
        folders = {*map(MediaFolder.of, recording_ids), *map(_folder_of, originals)}
        files = chain(incoming.items(), _files_of(folders, recording_ids))
        manifest = archive.write(target, snapshot, files)
    linked = [each.path for each in originals if Path(each.path).is_absolute()]
    with ZipFile(target) as written:
        names = set(written.namelist())
        incoming_sizes = {written.getinfo(archive.FILES_PREFIX + name).file_size for name in incoming}
    missing = [
        each.name
        for each in originals
        if each.path not in linked
        and each.size not in incoming_sizes
        and archive.FILES_PREFIX + _entry_name(_folder_of(each).originals / each.path) not in names
    ]
    return Backup(manifest, linked, missing)


def _open_incoming(stack: ExitStack) -> dict[str, BinaryIO]:
    opened: dict[str, BinaryIO] = {}
    for path in incoming_folder().glob("*"):
        if path.suffix != ".part":
            with suppress(FileNotFoundError):
                opened[_entry_name(path)] = stack.enter_context(path.open("rb"))
    return opened


def _folder_of(original: Row[Any]) -> MediaFolder:
    folder = MediaFolder.of(original.recording_id)
    return folder.track(original.track_id) if "track_id" in original._fields else folder


def _files_of(media: Iterable[MediaFolder], recording_ids: Sequence[str]) -> Iterator[tuple[str, BinaryIO]]:
    """A hidden or `.part` file is still being written. Cuts are left out, as they can be made again."""
    of_media = (folder for each in media for folder in (each.path, each.originals))
    for folder in sorted([*of_media, *map(versions.folder_of, recording_ids)]):
        for path in folder.glob("*"):
            if path.is_file() and not path.name.startswith(".") and path.suffix != ".part":
                with suppress(FileNotFoundError), path.open("rb") as stream:
                    yield _entry_name(path), stream


def _entry_name(path: Path) -> str:
    return path.relative_to(get_settings().home).as_posix()


def restore(source: Path) -> Manifest:
    """The rows come last and together, so a restore that is cut short can simply be run again."""
    try:
        with session.storage_errors(), ZipFile(source) as backup:
            manifest = Manifest.model_validate_json(backup.read(archive.MANIFEST))
            if manifest.revision not in known_revisions():
                raise InputError(
                    f"{source} was written by a newer Benchside, {manifest.version}. Upgrade to restore it."
                )
            files = (each for each in backup.infolist() if each.filename.startswith(archive.FILES_PREFIX))
            targets = {each: _target_path(each, source) for each in files}
            stored_revision()  # refuses a database from a newer version
            get_settings().home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with migration_transaction() as connection:
                _empty_database(connection)
                for entry, path in targets.items():
                    _extract(backup, entry, path)
                command.upgrade(alembic_config(connection), manifest.revision)
                tables = json_rows.tables_of(connection)
                streams = ((each, backup.open(archive.table_entry(each.name))) for each in tables)
                json_rows.load(connection, streams)
                if json_rows.counts(connection, tables) != manifest.rows:
                    raise EOFError
                upgrade(connection)
    except (BadZipFile, KeyError, ValueError, EOFError, zlib.error) as error:
        raise InputError(f"{source} is not a whole Benchside backup. No rows were restored.") from error
    return manifest


def _empty_database(connection: Connection) -> None:
    """A home that has only been opened counts as new."""
    existing = MetaData()
    existing.reflect(connection, only=lambda name, _: not search_index.owns(name))
    for name in {"account", "project"} & set(existing.tables):
        if connection.execute(select(existing.tables[name]).limit(1)).first():
            raise InputError(
                f"{session.database_name()} is in use, and a restore never overwrites. "
                "Set BENCHSIDE_HOME, and BENCHSIDE_DATABASE_URL if you use it, to new ones."
            )
    if existing.tables and "alembic_version" not in existing.tables:
        raise InputError(
            f"{session.database_name()} holds another program's tables. Give Benchside one of its own."
        )
    search_index.drop(connection)
    existing.drop_all(connection)


def _target_path(entry: ZipInfo, source: Path) -> Path:
    parts = PurePosixPath(entry.filename.removeprefix(archive.FILES_PREFIX)).parts
    if len(parts) < 2 or parts[0] not in FOLDERS or ".." in parts:
        raise InputError(f"{source} holds “{entry.filename}”, which has no place in a home.")
    return get_settings().home.joinpath(*parts)


def _extract(backup: ZipFile, entry: ZipInfo, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with backup.open(entry) as stored, path.open("wb") as file:
        shutil.copyfileobj(stored, file, archive.COPY_BUFFER_BYTES)
    changed_at = calendar.timegm(entry.date_time)
    os.utime(path, (changed_at, changed_at))
