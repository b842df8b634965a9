"""Frames and copies of another benchmark's video, in more detail than the small copy. They are cached."""

from pathlib import Path

from benchside.prompts.request import Video
from benchside_workers.media import ffmpeg, view_copies, views
from benchside_workers.media.atomic_files import write_once
from benchside_workers.media.encodings import H264, JPEG, JPEG_COLOURS, JPEG_END, MP4, tone_mapped
from benchside_workers.media.ffmpeg import Filters, Output

MAX_SHORT_SIDE = 720
_SHRINK = f"min(1,{MAX_SHORT_SIDE}/min(iw*sar,ih))"
_SCALED: Filters = {
    "scale": {"w": f"2*round(iw*sar*{_SHRINK}/2)", "h": f"2*round(ih*{_SHRINK}/2)"},
    "setsar": {"r": 1},
}


def file_of(video: Video) -> Path | None:
    """The file to send whole, if any. It is the original itself only if the view is plain."""
    return view_copies.full(video.media) if video.original and not video.media.is_plain else video.original


def frames(video: Video, source: Path) -> list[bytes]:
    """JPEGs, evenly spaced over the whole video."""
    spaced: Filters = {"fps": {"fps": f"{video.frames}/{video.end}", "start_time": 0, "eof_action": "pass"}}
    options = {**JPEG, "frames:v": video.frames}
    path = video.media.cuts / f"original-{video.frames}.mjpeg"
    mjpeg = _convert_once(source, path, {**spaced, **_SCALED}, options)
    return [jpeg + JPEG_END for jpeg in mjpeg.read_bytes().split(JPEG_END)[:-1]]


def as_mp4(video: Video, source: Path, max_bytes: int) -> Path:
    """The file itself if it is a small enough MP4, and otherwise a silent copy."""
    if source.suffix.lower() == ".mp4" and source.stat().st_size <= max_bytes:
        return source
    return _convert_once(source, video.media.cuts / "original.mp4", _SCALED, {**MP4, **H264})


def _convert_once(source: Path, path: Path, filters: Filters, options: dict[str, object]) -> Path:
    def write(partial: Path) -> None:
        picture = views.picture_of(source)
        colours = {**tone_mapped(picture), **(JPEG_COLOURS if options["f"] == JPEG["f"] else {})}
        ffmpeg.convert(source, [Output(partial, {picture.index: {**filters, **colours}}, options)])

    write_once(path, write)
    return path
