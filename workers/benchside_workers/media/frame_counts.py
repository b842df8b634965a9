import threading
from functools import lru_cache
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside_workers.media import ffmpeg

_probe_lock = threading.Lock()


def frame_count(small: Path) -> int:
    """The length of a track's small copy, in frames and so in seconds."""
    if not small.exists():
        raise BenchsideError("This recording has no picture to show: it is sound alone, or not yet prepared.")
    with _probe_lock:  # Without it, each of many threads would start its own ffprobe.
        return _cached_frame_count(small, small.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _cached_frame_count(small: Path, _modified: int) -> int:
    return _count_frames(small)


def _count_frames(path: Path) -> int:
    return sum(int(stream.get("nb_frames", 0)) for stream in ffmpeg.describe(path)["streams"])


def require_frames(wanted: int, made: Path | int) -> None:
    count = made if isinstance(made, int) else _count_frames(made)
    if count != wanted:
        raise BenchsideError(
            f"Only {count} of {wanted} frames could be cut: the recording’s small copy is damaged. "
            "Add the recording again."
        )
