from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from glob import escape
from pathlib import Path
from secrets import token_hex

from benchside.core.errors import BenchsideError
from benchside.db import on_postgresql
from benchside.jobs.locks import lock
from benchside_workers.media.ffmpeg import DISK_FULL, Output


def make_once(outputs: Sequence[Output], write: Callable[[Sequence[Output]], object]) -> None:
    """Unless the outputs exist, have `write` make and check them under other names, then move them in.

    One caller works at a time, and it replaces any partial files that a killed process left.
    """
    if _all_exist(outputs):
        return
    with translate_disk_errors():
        outputs[0].path.parent.mkdir(parents=True, exist_ok=True)
        with lock(_hidden_sibling(outputs[0].path, "lock")):
            if not _all_exist(outputs):
                _write_and_rename(outputs, write)


def write_once(path: Path, write: Callable[[Path], object]) -> None:
    """`make_once` for a single file."""
    make_once([Output(path, {}, {})], lambda partials: write(partials[0].path))


@contextmanager
def translate_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL:
            raise BenchsideError("The disk is full. Free some space, then try again.") from error
        raise BenchsideError(
            f"Media could not be written ({error.strerror}). Check Benchside’s home folder, then try again."
        ) from error


def _write_and_rename(outputs: Sequence[Output], write: Callable[[Sequence[Output]], object]) -> None:
    partials = [replace(output, path=_partial_path(output.path)) for output in outputs]
    try:
        write(partials)
        for partial, output in zip(partials, outputs, strict=True):
            partial.path.replace(output.path)
    finally:
        for partial in partials:
            partial.path.unlink(missing_ok=True)


def _partial_path(path: Path) -> Path:
    if not on_postgresql():
        return _hidden_sibling(path, "part")
    # A frozen worker loses its lock, but its ffmpeg may write on. So each try gets a new name.
    for abandoned in path.parent.glob(f".{escape(path.name)}.*.part"):
        abandoned.unlink(missing_ok=True)
    return _hidden_sibling(path, f"{token_hex(4)}.part")


def _all_exist(outputs: Sequence[Output]) -> bool:
    return all(output.path.exists() for output in outputs)


def _hidden_sibling(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")
