from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from benchside.errors import BenchsideError
from benchside_workers.media.ffmpeg import DISK_FULL, Output


def make_once(outputs: Sequence[Output], write: Callable[[Sequence[Output]], None]) -> None:
    """Unless the outputs exist, have `write` make and check them under other names, then move them in.

    One caller works at a time, so the drafts' names are fixed, and a new try replaces a killed one's.
    """
    if _exist(outputs):
        return
    with explaining_disk_errors():
        outputs[0].path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(_beside(outputs[0].path, "lock")):
            if not _exist(outputs):
                _write_and_rename(outputs, write)


def write_once(path: Path, write: Callable[[Path], object]) -> None:
    """The same for one file that ffmpeg does not write."""

    def write_draft(drafts: Sequence[Output]) -> None:
        write(drafts[0].path)

    make_once([Output(path, {}, {})], write_draft)


@contextmanager
def explaining_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL:
            raise BenchsideError("The disk is full. Free some space, then try again.") from error
        raise BenchsideError(
            f"Media could not be written ({error.strerror}). Check Benchside’s home folder, then try again."
        ) from error


def _write_and_rename(outputs: Sequence[Output], write: Callable[[Sequence[Output]], None]) -> None:
    drafts = [replace(output, path=_beside(output.path, "part")) for output in outputs]
    try:
        write(drafts)
        for draft, output in zip(drafts, outputs, strict=True):
            draft.path.replace(output.path)
    finally:
        for draft in drafts:
            draft.path.unlink(missing_ok=True)


def _exist(outputs: Sequence[Output]) -> bool:
    return all(output.path.exists() for output in outputs)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")
