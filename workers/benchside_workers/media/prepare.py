from collections.abc import Sequence
from pathlib import Path

from benchside.errors import InputError
from benchside.recordings.storage import MediaFolder
from benchside_workers.media import ffmpeg
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.probe import MediaInfo
from benchside_workers.media.staging import make_once
from benchside_workers.media.streams import Stream
from benchside_workers.progress import Progress

MP4 = {"f": "mp4", "movflags": "+faststart"}
H264 = {"c:v": "libx264", "preset": "veryfast", "pix_fmt": "yuv420p"}
# Containers that give each frame its time. From the others, copied frames would play out of order.
TIMED_CONTAINERS = ("mov", "quicktime", "matroska", "webm", "mpegts", "flv")


def prepare(source: Path, info: MediaInfo, folder: MediaFolder, progress: Progress) -> None:
    """Write the folder's sound, small copy and copy for browsers, as needed, decoding the source once."""

    def report(seconds: float) -> None:
        progress("Preparing the recording", min(seconds / info.duration, 1.0))

    def write(drafts: Sequence[Output]) -> None:
        try:
            ffmpeg.convert(source, drafts, reached=report)
            lengths = [_length(draft.path) for draft in drafts]
        except ffmpeg.UnreadableError as error:
            raise _damaged(info) from error
        # One track may really end before the other, so only the longest is held to the recording's length.
        if abs(max(lengths) - info.duration) > 1.5 + 0.02 * info.duration:
            raise _damaged(info)
        report(info.duration)

    outputs = []
    if info.audio:
        outputs.append(_audio(folder.audio, info.audio))
    if info.video:
        outputs.append(_small(folder.small, info.video))
    if not info.browser_type:
        outputs.append(_playable(folder.playable, info))
    make_once(outputs, write)


def _audio(path: Path, audio: Stream) -> Output:
    return Output(path, {audio.index: _on_the_clock(16000)}, {"f": "wav", "ac": 1, "c:a": "pcm_s16le"})


def _small(path: Path, video: Stream) -> Output:
    filters: Filters = {
        # Rounding up makes frame n the picture at n seconds; the default takes it half a second later.
        "fps": {"fps": 1, "start_time": 0, "round": "up"},
        "scale": {"w": 480, "h": "2*ceil(240/dar)", "out_range": "tv"},
        "setsar": {"r": 1},
    }
    return Output(path, {video.index: filters}, {**MP4, **H264, "g": 10})


def _playable(path: Path, info: MediaInfo) -> Output:
    streams: dict[int, Filters] = {}
    options: dict[str, object] = {**MP4}
    if video := info.video:
        copied = video.codec == "h264" and video.plain_picture and info.container in TIMED_CONTAINERS
        streams[video.index] = {} if copied else _for_browsers(video)
        options |= {"c:v": "copy"} if copied else {**H264, "g": 60}
    if info.audio:
        streams[info.audio.index] = _on_the_clock(48000)
        options |= {"c:a": "aac", "ac": 2}
    return Output(path, streams, options)


def _for_browsers(video: Stream) -> Filters:
    # Files with a variable rate claim anything from 0 to 1,000 frames a second.
    rate = video.frame_rate if 10 <= video.frame_rate <= 61 else 30
    return {
        **({"yadif": {}} if video.interlaced else {}),
        "fps": {"fps": rate, "start_time": 0},
        "scale": {
            "w": "min(1920,iw)",
            "h": "min(1920,ih)",
            "force_original_aspect_ratio": "decrease",
            "force_divisible_by": 2,
            "out_range": "tv",
        },
    }


def _on_the_clock(rate: int) -> Filters:
    """Silence fills a late start and any gap, so that a sample's place in the file is its time."""
    return {"aresample": {"osr": rate, "async": 1, "first_pts": 0}}


def _length(path: Path) -> float:
    description = ffmpeg.describe(path)
    if not description["streams"]:
        raise ffmpeg.UnreadableError("Nothing could be decoded.")
    return float(description["format"].get("duration", 0))


def _damaged(info: MediaInfo) -> InputError:
    return InputError(
        f"“{info.name}” cannot be decoded to its end: it is damaged, cut short, in an unknown codec or "
        "joined from unlike parts. Copy it again from the camera or recorder, or export it as MP4."
    )
