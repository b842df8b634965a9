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


def make_once(outputs: Sequence[Output], write: Callable[[Sequence[Output]], None]) -> None:
    """Unless the outputs exist, have `write` make and check them under other names, then move them in.

    One caller works at a time, and a new try replaces a killed one's drafts.
    """
    if _exist(outputs):
        return
    with translate_disk_errors():
        outputs[0].path.parent.mkdir(parents=True, exist_ok=True)
        with lock(_beside(outputs[0].path, "lock")):
            if not _exist(outputs):
                _write_and_rename(outputs, write)


def write_once(path: Path, write: Callable[[Path], object]) -> None:
    """The same for one file that ffmpeg does not write."""

    def write_draft(drafts: Sequence[Output]) -> None:
        write(drafts[0].path)

    make_once([Output(path, {}, {})], write_draft)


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


def _write_and_rename(outputs: Sequence[Output], write: Callable[[Sequence[Output]], None]) -> None:
    drafts = [replace(output, path=_draft_of(output.path)) for output in outputs]
    try:
        write(drafts)
        for draft, output in zip(drafts, outputs, strict=True):
            draft.path.replace(output.path)
    finally:
        for draft in drafts:
            draft.path.unlink(missing_ok=True)


def _draft_of(path: Path) -> Path:
    if not on_postgresql():
        return _beside(path, "part")
    # A frozen worker loses its lock, but its ffmpeg may write on. So no name is used twice.
    for abandoned in path.parent.glob(f".{escape(path.name)}.*.part"):
        abandoned.unlink(missing_ok=True)
    return _beside(path, f"{token_hex(4)}.part")


def _exist(outputs: Sequence[Output]) -> bool:
    return all(output.path.exists() for output in outputs)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")
