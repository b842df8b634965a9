from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.formats import mp4


def frame_count(small: Path) -> int:
    """The length of a track's small copy, in frames and so in seconds."""
    if not small.exists():
        raise BenchsideError("This recording has no picture to show: it is sound alone, or not yet prepared.")
    if not (count := mp4.frames_in(small)):
        raise BenchsideError("The recording’s small copy is damaged. Add the recording again.")
    return count


def require_frames(wanted: int, made: Path | int) -> None:
    count = made if isinstance(made, int) else mp4.frames_in(made)
    if count != wanted:
        raise BenchsideError(
            f"Only {count} of {wanted} frames could be cut: the recording’s small copy is damaged. "
            "Add the recording again."
        )
