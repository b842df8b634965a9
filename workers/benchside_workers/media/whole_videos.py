"""Whole videos for models, and making any video fit a size. Both are kept for the next caller."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.prompts.request import WHOLE_FPS, Video
from benchside_workers.media import ffmpeg
from benchside_workers.media.atomic_files import make_once
from benchside_workers.media.cuts import require_picture
from benchside_workers.media.encodings import H264, MP4
from benchside_workers.media.ffmpeg import Filters, Output

# The encoder has a coarsest quality. When that is still too large, only a smaller picture helps.
WIDTHS = (480, 480, 320, 240, 160, 96)
AIM = 0.92  # of the size allowed, since the encoder misses by a few percent


def whole_video(video: Video) -> Path:
    """A silent MP4 to the window's end. It is blank before the window, to keep the original clock."""
    require_picture(video.media)
    start, count = max(math.ceil(video.start), 0), max(math.ceil(video.end * WHOLE_FPS), 1)
    filters: Filters = {
        "fps": {"fps": WHOLE_FPS, "round": "up"},
        "drawbox": {"color": "black", "t": "fill", "enable": f"lt(t,{start})"},
    }
    path = video.media.cuts / f"whole-{start}-{count}.mp4"

    def write(drafts: Sequence[Output]) -> None:
        ffmpeg.convert(video.media.small, drafts)

    make_once([Output(path, {0: filters}, {**MP4, **H264, "frames:v": count})], write)
    return path


def compress_to_fit(source: Path, most_bytes: int) -> Path:
    """The video itself if it fits, or else a copy with every frame, compressed until it does."""
    if source.stat().st_size <= most_bytes:
        return source
    path = source.with_stem(f"{source.stem}-in-{most_bytes}")
    make_once([Output(path, {}, {**MP4, **H264})], lambda drafts: _compress(source, drafts[0], most_bytes))
    return path


def _compress(source: Path, draft: Output, most_bytes: int) -> None:
    seconds = float(ffmpeg.describe(source)["format"]["duration"])
    bit_rate = AIM * most_bytes * 8 / seconds
    for width in WIDTHS:
        streams = {0: {"scale": {"w": f"min({width},iw)", "h": -2}}}
        # The encoder counts in whole kilobits.
        options = {**draft.options, "b:v": f"{max(int(bit_rate / 1000), 1)}k"}
        ffmpeg.convert(source, [replace(draft, streams=streams, options=options)])
        if (size := draft.path.stat().st_size) <= most_bytes:
            return
        bit_rate *= max(AIM * most_bytes / size, 0.8)
    raise BenchsideError(
        f"{seconds / 60:.0f} minutes of video cannot be compressed to the {most_bytes / 1e6:g} MB that the "
        "model takes. Set BENCHSIDE_VERTEX_BUCKET, or use a Gemini API key."
    )
