"""The files of a recording as chapters on one clock, and the pieces decoded from each for joining."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

from benchside.core.errors import InputError
from benchside_workers.media import encodings
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.mixing import Mix
from benchside_workers.media.probe import MAX_HOURS, MediaInfo
from benchside_workers.media.streams import Stream

RAW_SOUND = {"f": "s16le", "ac": 2}
SAMPLE_BYTES = 4


@dataclass(frozen=True)
class Chapter:
    """One source file. It lasts as long as its longer track, and the next begins where it ends."""

    source: Path
    info: MediaInfo
    start: float
    stem: Path  # the path of its pieces, without a suffix

    @property
    def end(self) -> float:
        return round(self.start + self.info.duration, 3)

    @property
    def seconds(self) -> range:
        """The whole seconds of the recording that fall in it."""
        return range(math.ceil(self.start), math.ceil(self.end))

    @property
    def sound(self) -> Path:
        return self.stem.with_suffix(".pcm")

    @property
    def small(self) -> Path:
        return self.stem.with_suffix(".small")

    @property
    def picture(self) -> Path:
        return self.stem.with_suffix(".picture")


@dataclass(frozen=True)
class PictureFormat:
    """The size and frame rate of the largest chapter, which all chapters are converted to."""

    width: float
    height: float
    rate: float

    @classmethod
    def of(cls, videos: Sequence[Stream]) -> Self:
        largest = max(videos, key=lambda video: math.prod(video.size))
        return cls(*largest.size, encodings.constant_frame_rate(largest))

    def scaled(self, factor: float) -> Filters:
        width, height = (2 * math.ceil(round(side * factor) / 2) for side in (self.width, self.height))
        return encodings.letterboxed(width, height)


def lay_out_chapters(sources: Sequence[tuple[Path, MediaInfo]], scratch: Path) -> list[Chapter]:
    infos = [info for _, info in sources]
    if any(info.video for info in infos) and (sound_only := [info.name for info in infos if not info.video]):
        raise InputError(
            f"“{sound_only[0]}” has no picture, so it cannot be joined to video. Add it on its own."
        )
    starts = list(accumulate((info.duration for info in infos), initial=0.0))
    if starts[-1] > MAX_HOURS * 3600:
        raise InputError(
            f"“{infos[0].name}” and the files joined to it last more than {MAX_HOURS} hours. Join fewer."
        )
    return [Chapter(*source, round(starts[n], 3), scratch / str(n)) for n, source in enumerate(sources)]


def can_be_copied(chapters: Sequence[Chapter]) -> bool:
    """Whether the pictures play in browsers just as they are, one after another."""
    formats = {chapter.info.video.encoding for chapter in chapters if chapter.info.video}
    # ffmpeg reads their paths from a list, in which a line break would begin another entry.
    listable = not any(mark in str(chapter.source) for chapter in chapters for mark in "\r\n")
    return len(formats) == 1 and listable and all(_is_copyable(chapter.info) for chapter in chapters)


def _is_copyable(info: MediaInfo) -> bool:
    video = info.video
    in_mp4 = info.container in ("mov", "quicktime")
    if not (in_mp4 and video and video.frames and video.end and encodings.is_browser_picture(info)):
        return False
    # A trimmed file holds frames that it hides, and these would overlap the neighbouring chapters.
    return video.frames <= min(video.end, info.duration) * video.frame_rate + 0.5


def sound_outputs(chapter: Chapter, mix: Mix) -> list[Output]:
    return [Output(chapter.sound, {}, RAW_SOUND, mix.at_rate(encodings.BROWSER_SAMPLE_RATE))]


def small_output(chapter: Chapter, video: Stream, target: PictureFormat) -> Output:
    filters: Filters = {
        "setpts": {"expr": f"PTS-{chapter.seconds.start - chapter.start:.3f}/TB"},
        "fps": {**encodings.EACH_SECOND["fps"], "eof_action": "pass"},
        **target.scaled(encodings.SMALL_WIDTH / target.width),
        **encodings.tone_mapped(video),
    }
    # It is encoded again when joined, so it is kept finer than usual.
    options = {**encodings.SMALL, "crf": 14, "frames:v": len(chapter.seconds)}
    return Output(chapter.small, {video.index: filters}, options)


def picture_output(chapter: Chapter, video: Stream, target: PictureFormat) -> Output:
    factor = min(1, encodings.MAX_SIDE / max(target.width, target.height))
    filters = {
        **encodings.at_frame_rate(video, target.rate),
        **target.scaled(factor),
        **encodings.tone_mapped(video),
    }
    count = max(1, round(chapter.info.duration * target.rate))
    options = {"f": "mp4", **encodings.BROWSER_PICTURE, "frames:v": count}
    return Output(chapter.picture, {video.index: filters}, options)
