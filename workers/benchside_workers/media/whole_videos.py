"""Whole videos for models, and compressing any video to a size limit. The results are cached."""

import math
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.prompts.request import WHOLE_FPS, Video
from benchside_workers.media import ffmpeg, view_copies
from benchside_workers.media.atomic_files import make_once, write_once
from benchside_workers.media.encodings import H264, MP4
from benchside_workers.media.ffmpeg import Filters, Output

# The encoder has a coarsest quality. When that is still too large, only a smaller picture helps.
WIDTHS = (480, 480, 320, 240, 160, 96)
TARGET_SHARE = 0.92  # of the size allowed, since the encoder misses by a few percent


def whole_video(video: Video) -> Path:
    """A silent MP4 to the window's end. It is blank before the window, to keep the original clock."""
    if video.published:
        return video.published
    small = view_copies.small(video.media)
    start, count = max(math.ceil(video.start), 0), max(math.ceil(video.end * WHOLE_FPS), 1)
    filters: Filters = {
        "fps": {"fps": WHOLE_FPS, "round": "up"},
        "drawbox": {"color": "black", "t": "fill", "enable": f"lt(t,{start})"},
    }
    path = video.media.cuts / f"whole-{start}-{count}.mp4"
    output = Output(path, {0: filters}, {**MP4, **H264, "frames:v": count})
    make_once([output], lambda partials: ffmpeg.convert(small, partials))
    return path


def fitted(video: Video, path: Path, max_bytes: int) -> Path:
    """Fit the video's file to a size. A published one is first copied into the home, at the rate watched."""
    if path != video.published or path.stat().st_size <= max_bytes:
        return compress_to_fit(path, max_bytes)
    filters: Filters = {"fps": {"fps": video.fps, "round": "up"}}
    copy = video.media.cuts / f"{path.parent.name}-{path.stem}.mp4"
    make_once([Output(copy, {0: filters}, {**MP4, **H264})], lambda partials: ffmpeg.convert(path, partials))
    return compress_to_fit(copy, max_bytes)


def compress_to_fit(source: Path, max_bytes: int) -> Path:
    """The video itself if it fits, and otherwise a copy with every frame, compressed until it does."""
    if source.stat().st_size <= max_bytes:
        return source
    path = source.with_stem(f"{source.stem}-in-{max_bytes}")
    write_once(path, lambda partial: _compress(source, partial, max_bytes))
    return path


def _compress(source: Path, partial: Path, max_bytes: int) -> None:
    seconds = float(ffmpeg.describe(source)["format"]["duration"])
    bit_rate = TARGET_SHARE * max_bytes * 8 / seconds
    for width in WIDTHS:
        streams = {0: {"scale": {"w": f"min({width},iw)", "h": -2}}}
        # The encoder counts in whole kilobits.
        options = {**MP4, **H264, "b:v": f"{max(int(bit_rate / 1000), 1)}k"}
        ffmpeg.convert(source, [Output(partial, streams, options)])
        if (size := partial.stat().st_size) <= max_bytes:
            return
        bit_rate *= max(TARGET_SHARE * max_bytes / size, 0.8)
    raise BenchsideError(
        f"{seconds / 60:.0f} minutes of video cannot be compressed to the {max_bytes / 1e6:g} MB that the "
        "model takes. Set BENCHSIDE_VERTEX_BUCKET, or use a Gemini API key."
    )
