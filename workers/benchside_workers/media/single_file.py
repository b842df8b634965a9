"""The copies of a recording that is one file."""

from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside_workers.engine.progress import Progress
from benchside_workers.media import encodings, previews
from benchside_workers.media.decoder import copy_duration, decode, pass_progress, require_complete
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.probe import MediaInfo
from benchside_workers.media.streams import Stream


def prepare_file(source: Path, info: MediaInfo, folder: MediaFolder, progress: Progress) -> None:
    """Write what the folder lacks. All that needs no picture decoded comes first, since it is quick."""
    quick = [encodings.speech(folder.audio, info.audio.index)] if info.audio else []
    slow = [_small(folder.small, info.video)] if info.video else []
    if not info.browser_type:
        encoded = info.video and not encodings.picture_plays(info)
        (slow if encoded else quick).append(_playable(folder.playable, info))
    decode(source, info, quick, pass_progress(progress, "Preparing the sound", info.duration))
    decode(source, info, slow, pass_progress(progress, "Preparing the picture", info.duration))
    require_complete(info, [copy_duration(output.path, info) for output in quick + slow])
    previews.draw(folder, info.duration, progress)


def _small(path: Path, video: Stream) -> Output:
    width = encodings.SMALL_WIDTH
    filters: Filters = {
        **encodings.EACH_SECOND,
        "scale": {"w": width, "h": f"2*ceil({width // 2}/dar)", "out_range": "tv"},
        "setsar": {"r": 1},
    }
    return Output(path, {video.index: filters}, encodings.SMALL)


def _playable(path: Path, info: MediaInfo) -> Output:
    streams: dict[int, Filters] = {}
    options: dict[str, object] = {**encodings.MP4}
    if video := info.video:
        copied = encodings.picture_plays(info)
        streams[video.index] = {} if copied else _for_browsers(video)
        options |= {"c:v": "copy"} if copied else encodings.BROWSER_PICTURE
    if info.audio:
        streams[info.audio.index] = encodings.on_the_clock(encodings.BROWSER_SAMPLE_RATE)
        options |= encodings.BROWSER_SOUND
    return Output(path, streams, options)


def _for_browsers(video: Stream) -> Filters:
    return {
        **encodings.steadied(video, encodings.steady_rate(video)),
        "scale": {
            "w": f"min({encodings.LONGEST_SIDE},iw)",
            "h": f"min({encodings.LONGEST_SIDE},ih)",
            "force_original_aspect_ratio": "decrease",
            "force_divisible_by": 2,
            "out_range": "tv",
        },
    }
