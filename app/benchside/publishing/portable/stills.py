"""Takes a row's still pictures from its video."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from PIL.Image import Image

from benchside.publishing.portable.marking import Row

SEEK_SECONDS = 6  # across a longer gap between two stills, seeking is quicker than decoding
ROUNDING = 0.01  # `frame_times` are in hundredths of a second


def video_of(row: Row, folder: Path) -> Path:
    path: Path = folder / row["video"]
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. Download the whole data set, with its videos and clips.")
    return path


def labelled_stills(row: Row, folder: Path) -> list[tuple[str, Image]]:
    """The picture at each of `frame_times`, with the text that Benchside sends before it."""
    times = row["frame_times"]
    with av.open(video_of(row, folder)) as video:
        stills = zip(times, _frames_at(video, times), strict=True)
        return [(f"Frame at {time:g}s:", _picture(frame)) for time, frame in stills]


def _frames_at(video: InputContainer, times: list[float]) -> Iterator[av.VideoFrame]:
    """A time past the end gets the last frame."""
    frame = None
    for time in times:
        if frame is None or time - frame.time > SEEK_SECONDS:
            video.seek(round(time * av.time_base))
            frames = video.decode(video=0)
            frame = next(frames)
        while frame.time < time - ROUNDING and (following := next(frames, None)):
            frame = following
        yield frame


def _picture(frame: av.VideoFrame) -> Image:
    """Unless a range is given, the PyAV that lmms-eval pins gets the colours of HD video wrong."""
    picture: Image = frame.to_image(dst_color_range="JPEG")  # type: ignore[no-untyped-call]
    return picture
