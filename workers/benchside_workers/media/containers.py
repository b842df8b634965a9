"""Reads a file's container headers, because ffprobe does not notice that a file is cut short."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

from benchside.core.errors import BenchsideError, InputError

PLAYLIST_MARKERS = (b"#extm3u", b"ffconcat", b"[playlist]", b"<mpd", b"<asx", b"<playlist", b"<?wpl")
MATROSKA_MAGIC = b"\x1a\x45\xdf\xa3"
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
# Some programs count a RIFF file's header or its padding in its size, wrongly.
RIFF_SLACK = 64


def check_header(path: Path, name: str) -> str | None:
    """Refuse a file by its header, or return what ffprobe lumps in: "quicktime" with MP4, "webm" with MKV."""
    try:
        with path.open("rb") as file:
            head, size = file.read(1024), os.fstat(file.fileno()).st_size
            cut_short = _is_cut_short(file, head, size)
    except OSError as error:
        raise BenchsideError(f"“{name}” cannot be opened ({error.strerror}). Add it again.") from error
    if not size:
        raise InputError(f"“{name}” is empty. Copy it again from the camera or recorder.")
    if b"\0" not in head and any(mark in head.lower() for mark in PLAYLIST_MARKERS):
        raise InputError(f"“{name}” is a playlist, not a recording. Add the video or sound file itself.")
    if cut_short:
        raise InputError(
            f"“{name}” is cut short: its end is missing. Copy it again from the camera or recorder."
        )
    if head.startswith(MATROSKA_MAGIC):
        return "webm" if b"webm" in head[:64] else None
    return "quicktime" if head[4:12] == b"ftypqt  " else None


def _is_cut_short(file: BinaryIO, head: bytes, size: int) -> bool:
    if head[4:8] == b"ftyp":
        return _mp4_is_cut_short(file, size)
    if head.startswith(MATROSKA_MAGIC):
        return _matroska_size(head) > size
    if head.startswith(b"RIFF"):
        return _riff_size(head) > size + RIFF_SLACK
    return False


def _mp4_is_cut_short(file: BinaryIO, size: int) -> bool:
    """An MP4 is a sequence of boxes: the media, and an index (`moov`, or `meta` in a photograph)."""
    position, box_types = 0, set()
    while position + 8 <= size:
        file.seek(position)
        length, box_type, long_length = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        length = {0: size - position, 1: long_length}.get(length, length)
        if length < 8 or position + length > size:
            if box_type in (b"mdat", b"moov", b"moof"):
                return True
            break  # Phones append data of their own after the last box.
        box_types.add(box_type)
        position += length
    return not (b"mdat" in box_types and box_types & {b"moov", b"meta"})


def _matroska_size(head: bytes) -> int:
    """The size that the file claims, or 0: a live recorder cannot know it, and writes all ones."""
    before, marker, rest = head.partition(MATROSKA_SEGMENT)
    if not rest:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width]) & unknown
    return 0 if length == unknown else len(before) + len(marker) + width + length


def _riff_size(head: bytes) -> int:
    """The size that the file claims, or 0: a live recorder writes a number at the edge of 2 or 4 GB."""
    length = int.from_bytes(head[4:8], "little")
    unknown = any(abs(length - edge) <= 0x10000 for edge in (1 << 31, 1 << 32))
    return 0 if unknown else length + 8
