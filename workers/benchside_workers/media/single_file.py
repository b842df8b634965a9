"""Makes the copies of a recording that consists of one file."""

from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside_workers.engine.progress import Progress
from benchside_workers.media import encodings, previews
from benchside_workers.media.decoder import copy_duration, decode, pass_progress, require_complete
from benchside_workers.media.ffmpeg import Filters, Output
from benchside_workers.media.mixing import Mix, decode_sound
from benchside_workers.media.probe import MediaInfo
from benchside_workers.media.streams import Stream


def prepare_file(source: Path, info: MediaInfo, folder: MediaFolder, progress: Progress) -> None:
    """Write the missing copies. Copies that need no picture decoded are quick, so they come first."""
    must_encode = bool(info.video) and not encodings.is_browser_picture(info)

    def playable(mix: Mix) -> list[Output]:
        return [] if info.browser_type and not mix.weights else [_playable_output(folder.playable, info, mix)]

    def quick(mix: Mix) -> list[Output]:
        rate = encodings.SPEECH_SAMPLE_RATE
        speech = [encodings.speech_output(folder.audio, mix.at_rate(rate))] if info.audio else []
        return speech + ([] if must_encode else playable(mix))

    mix = decode_sound(source, info, quick, pass_progress(progress, "Preparing the sound", info.duration))
    slow = [_small_output(folder.small, info.video)] if info.video else []
    slow += playable(mix) if must_encode else []
    decode(source, info, slow, pass_progress(progress, "Preparing the picture", info.duration))
    require_complete(info, [copy_duration(output.path, info) for output in quick(mix) + slow])
    previews.write_previews(folder, info.duration, progress)


def _small_output(path: Path, video: Stream) -> Output:
    width = encodings.SMALL_WIDTH
    filters: Filters = {
        **encodings.EACH_SECOND,
        "scale": {"w": width, "h": f"2*ceil({width // 2}/dar)", "out_range": "tv"},
        "setsar": {"r": 1},
        **encodings.tone_mapped(video),
    }
    return Output(path, {video.index: filters}, encodings.SMALL)


def _playable_output(path: Path, info: MediaInfo, mix: Mix) -> Output:
    streams: dict[int, Filters] = {}
    options: dict[str, object] = {**encodings.MP4}
    if video := info.video:
        copied = encodings.is_browser_picture(info)
        streams[video.index] = {} if copied else _browser_filters(video)
        options |= {"c:v": "copy"} if copied else encodings.BROWSER_PICTURE
    if not info.audio:
        return Output(path, streams, options)
    return Output(
        path, streams, options | encodings.BROWSER_SOUND, mix.at_rate(encodings.BROWSER_SAMPLE_RATE)
    )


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
        **encodings.tone_mapped(video),
    }
