"""Hands over a data set, as a zip or a folder. All its files get one date, so that dates tell nothing."""

import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from benchside.core.errors import BenchsideError, InputError
from benchside.core.failures import is_disk_full
from benchside.publishing.exporting import Files

MANIFEST = ".benchside.json"
ZIP_DATE = datetime(1980, 1, 2, tzinfo=UTC)  # Zip's first day would be before 1980 in some time zones.
CHUNK_BYTES = 2**20


class Manifest(BaseModel):
    """Lists the files that an export wrote, so that the next one deletes those and no others."""

    project: str
    files: list[str]


def zip_stream(project_id: str, files: Files) -> Iterable[bytes]:
    from stream_zip import ZIP_AUTO, Method, stream_zip

    def entry_method(content: bytes | Path) -> Method:
        if isinstance(content, Path):
            return ZIP_AUTO(content.stat().st_size, level=0)  # Video is compressed already.
        return ZIP_AUTO(len(content))

    entries = (
        (name, ZIP_DATE, stat.S_IFREG | 0o644, entry_method(content), _chunks(content))
        for name, content in _with_manifest(project_id, files).items()
    )
    return stream_zip(entries, chunk_size=CHUNK_BYTES)


def _chunks(content: bytes | Path) -> Iterator[bytes]:
    if isinstance(content, bytes):
        yield content
        return
    with content.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def replaceable_files(folder: Path, project_id: str) -> set[Path]:
    """The files of an earlier export. A folder with none may hold only hidden files, as a new clone does."""
    if not (folder / MANIFEST).exists():
        if other := next((each for each in sorted(folder.glob("*")) if not each.name.startswith(".")), None):
            raise InputError(
                f"{folder} holds “{other.name}”, and is not a data set that Benchside wrote. "
                "Choose a new or empty folder."
            )
        return set()
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except ValidationError as error:
        raise InputError(f"{folder / MANIFEST} is damaged. Choose a new or empty folder.") from error
    if manifest.project != _project_mark(project_id):
        raise InputError(f"{folder} holds another project’s data set. Choose a new or empty folder.")
    paths = {folder / name for name in manifest.files}
    return {path for path in paths if path.parent.resolve().is_relative_to(folder.resolve())}


def write_folder(folder: Path, project_id: str, files: Files) -> None:
    """The earlier export goes first, so that one that is cut short never leaves old answers behind."""
    earlier, now = replaceable_files(folder, project_id), time.time()
    if taken := next(
        (name for name in files if folder / name not in earlier and (folder / name).exists()), None
    ):
        raise InputError(f"{folder / taken} is not Benchside’s, and would be overwritten. Move it first.")
    try:
        _delete(folder, earlier)
        for name, content in _with_manifest(project_id, files).items():
            _write(folder / name, content, now)
    except OSError as error:
        cause = "the disk is full. Free some space, then try again" if is_disk_full(error) else error.strerror
        raise BenchsideError(f"{folder} could not be written: {cause}.") from error


def _delete(folder: Path, paths: set[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
    folders = {parent for path in paths for parent in path.parents if folder in parent.parents}
    for each in sorted(folders, reverse=True):
        with suppress(OSError):  # It holds a file of the user's.
            each.rmdir()


def _write(path: Path, content: bytes | Path, date: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    try:
        if isinstance(content, Path):
            shutil.copyfile(content, partial)
        else:
            partial.write_bytes(content)
        os.utime(partial, (date, date))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _with_manifest(project_id: str, files: Files) -> Files:
    manifest = Manifest(project=_project_mark(project_id), files=list(files))
    return {MANIFEST: manifest.model_dump_json(indent=2).encode(), **files}


def _project_mark(project_id: str) -> str:
    return sha256(project_id.encode()).hexdigest()[:16]
