"""Makes the copies of a recording that consists of one file."""

from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside_workers.engine.progress import Progress
from benchside_workers.media import encodings, previews
from benchside_workers.media.decoder import copy_duration, decode, pass_progress, require_complete
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.probe import MediaInfo
from benchside_workers.media.streams import Stream


def prepare_file(source: Path, info: MediaInfo, folder: MediaFolder, progress: Progress) -> None:
    """Write the missing copies. Copies that need no picture decoded are quick, so they come first."""
    quick = [encodings.speech_output(folder.audio, info.audio.index)] if info.audio else []
    slow = [_small_output(folder.small, info.video)] if info.video else []
    if not info.browser_type:
        must_encode = info.video and not encodings.is_browser_picture(info)
        (slow if must_encode else quick).append(_playable_output(folder.playable, info))
    decode(source, info, quick, pass_progress(progress, "Preparing the sound", info.duration))
    decode(source, info, slow, pass_progress(progress, "Preparing the picture", info.duration))
    require_complete(info, [copy_duration(output.path, info) for output in quick + slow])
    previews.write_previews(folder, info.duration, progress)


def _small_output(path: Path, video: Stream) -> Output:
    width = encodings.SMALL_WIDTH
    filters: Filters = {
        **encodings.EACH_SECOND,
        "scale": {"w": width, "h": f"2*ceil({width // 2}/dar)", "out_range": "tv"},
        "setsar": {"r": 1},
    }
    return Output(path, {video.index: filters}, encodings.SMALL)


def _playable_output(path: Path, info: MediaInfo) -> Output:
    streams: dict[int, Filters] = {}
    options: dict[str, object] = {**encodings.MP4}
    if video := info.video:
        copied = encodings.is_browser_picture(info)
        streams[video.index] = {} if copied else _browser_filters(video)
        options |= {"c:v": "copy"} if copied else encodings.BROWSER_PICTURE
    if info.audio:
        streams[info.audio.index] = encodings.gapless_audio(encodings.BROWSER_SAMPLE_RATE)
        options |= encodings.BROWSER_SOUND
    return Output(path, streams, options)


def _browser_filters(video: Stream) -> Filters:
    return {
        **encodings.at_frame_rate(video, encodings.constant_frame_rate(video)),
        "scale": {
            "w": f"min({encodings.MAX_SIDE},iw)",
            "h": f"min({encodings.MAX_SIDE},ih)",
            "force_original_aspect_ratio": "decrease",
            "force_divisible_by": 2,
            "out_range": "tv",
        },
    }
