"""Reads an MP4's length and frame count from its header, since starting ffprobe for each is slow."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from benchside.core.errors import InputError


def duration_of(path: Path) -> float:
    """Refuse a file that is not an MP4, or is cut short."""
    try:
        with path.open("rb") as file:
            boxes = dict(_boxes(file, 0, os.fstat(file.fileno()).st_size))
            file.seek(dict(_boxes(file, *boxes[b"moov"]))[b"mvhd"][0])
            header = file.read(32)
        ticks_per_second, ticks = struct.unpack_from(">20xIQ" if header[0] else ">12xII", header)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except (LookupError, ValueError, struct.error):
        ticks_per_second = ticks = 0
    if not (ticks and ticks_per_second):
        raise InputError(f"{path} is not a whole MP4 video. Download it again.")
    return float(ticks / ticks_per_second)


def frames_in(path: Path) -> int:
    """The number of frames that the first track claims to have, or 0 if no track can be read."""
    with path.open("rb") as file:
        start, end = 0, os.fstat(file.fileno()).st_size
        try:
            for wanted in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsz"):
                start, end = next(place for kind, place in _boxes(file, start, end) if kind == wanted)
            return int(struct.unpack(">8xI", file.read(12))[0])
        except (StopIteration, ValueError, struct.error):
            return 0


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, tuple[int, int]]]:
    """Yield each box's type, with the start and end of its content."""
    while start < end:
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            (size,) = struct.unpack(">Q", file.read(8))
        if not 8 <= size <= end - start:
            raise ValueError(size)
        yield kind, (file.tell(), start + size)
        start += size
