"""Finds and reads the files that a user names."""

import os
from collections.abc import Iterable
from pathlib import Path

from benchside.core.errors import InputError
from benchside.formats.jsonfile import MAX_BYTES, check_size


def read_file(path: Path, most: int | None = None) -> bytes:
    """Read the first `most` bytes, or else the whole file unless it is over the limit for a document."""
    try:
        with path.open("rb") as file:
            if most is None:
                check_size(os.fstat(file.fileno()).st_size, str(path))
            # A pipe has no size, so one byte over the limit is read, for its reader to refuse.
            return file.read(most or MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error


def files_in(paths: Iterable[Path], *patterns: str) -> list[Path]:
    """Expand folders into their matching files. A file that is reached twice is listed once."""
    files: dict[Path, Path] = {}
    for path in paths:
        matches = (file for pattern in patterns for file in path.rglob(pattern))
        found = sorted(matches) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no {' or '.join(patterns)}. Name a file, or another folder.")
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())
