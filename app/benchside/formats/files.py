"""Finds and reads the files that a user names."""

from collections.abc import Iterable
from pathlib import Path

from benchside.core.errors import InputError
from benchside.formats.jsonfile import MAX_BYTES


def read_file(path: Path, most: int = MAX_BYTES + 1) -> bytes:
    """By default this reads one byte over the size limit, so that readers refuse a huge file at once."""
    try:
        with path.open("rb") as file:
            return file.read(most)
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
