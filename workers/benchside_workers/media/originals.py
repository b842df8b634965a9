"""A published video as its benchmark shows it, finer than the small copy. All is kept for the next caller."""

from collections.abc import Sequence
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.prompts.request import Video
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import make_once
from benchside_workers.media.cuts import JPEG, JPEG_END
from benchside_workers.media.encodings import H264, MP4
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.probe import probe

SHORT_SIDE = 720
_SHRINK = f"min(1,{SHORT_SIDE}/min(iw*sar,ih))"
_SCALED: Filters = {
    "scale": {"w": f"2*round(iw*sar*{_SHRINK}/2)", "h": f"2*round(ih*{_SHRINK}/2)"},
    "setsar": {"r": 1},
}


def frames(video: Video, source: Path) -> list[bytes]:
    """JPEGs, evenly spaced over the whole of it."""
    spaced: Filters = {"fps": {"fps": f"{video.frames}/{video.end}", "start_time": 0, "eof_action": "pass"}}
    options = {**JPEG, "frames:v": video.frames}
    reel = _converted(
        source, video.media.cuts / f"original-{video.frames}.mjpeg", {**spaced, **_SCALED}, options
    )
    return [each + JPEG_END for each in reel.read_bytes().split(JPEG_END)[:-1]]


def as_mp4(video: Video, source: Path, most_bytes: int) -> Path:
    """The file itself if it will do, or else a silent copy."""
    if source.suffix.lower() == ".mp4" and source.stat().st_size <= most_bytes:
        return source
    return _converted(source, video.media.cuts / "original.mp4", _SCALED, {**MP4, **H264})


def _converted(source: Path, path: Path, filters: Filters, options: dict[str, object]) -> Path:
    def write(drafts: Sequence[Output]) -> None:
        if not (picture := probe(source, source.name).video):
            raise BenchsideError(f"“{source.name}” has no picture to show.")
        ffmpeg.convert(source, [Output(drafts[0].path, {picture.index: filters}, options)])

    make_once([Output(path, {}, options)], write)
    return path
