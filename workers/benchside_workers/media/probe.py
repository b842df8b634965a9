from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchside.core.errors import InputError
from benchside_workers.media import ffmpeg
from benchside_workers.media.containers import check_header
from benchside_workers.media.streams import Stream

# A WAV file holds 37 hours of the sound that speech models read.
MAX_HOURS = 36
MAX_CHANNELS = 64  # the most that ffmpeg mixes
# Browsers disagree on what the time is in a file whose clock starts later than this.
MAX_START_SECONDS = 0.1
# These formats state no length, so ffprobe guesses one from the bit rate or from a clock that may jump.
GUESSED_LENGTH = ("mp3", "aac", "ac3", "amr", "mpeg", "mpegts")

# For each container, the MIME subtype and the picture and sound codecs that browsers play in it.
BROWSER_FORMATS: dict[str, tuple[str, set[str], set[str]]] = {
    "mov": ("mp4", {"h264"}, {"aac", "mp3"}),
    "webm": ("webm", {"vp8", "vp9"}, {"opus", "vorbis"}),
    "wav": ("wav", set(), {"pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le"}),
    "mp3": ("mpeg", set(), {"mp3"}),
    "flac": ("flac", set(), {"flac"}),
}


@dataclass(frozen=True)
class MediaInfo:
    """`browser_type` is the MIME type of a file that plays in browsers as it is, and otherwise None."""

    name: str
    duration: float
    container: str
    video: Stream | None
    sounds: tuple[Stream, ...]  # the default track first
    browser_type: str | None

    @property
    def audio(self) -> Stream | None:
        return self.sounds[0] if self.sounds else None

    @property
    def streams(self) -> list[Stream]:
        return [stream for stream in (self.video, *self.sounds) if stream]

    @property
    def has_video(self) -> bool:
        return self.video is not None

    @property
    def has_audio(self) -> bool:
        return self.audio is not None


def probe(source: Path, name: str) -> MediaInfo:
    """Say what a file holds, without decoding it, or refuse it. Messages call the file `name`."""
    subformat = check_header(source, name)
    try:
        info = _read_info(source, name, subformat)
    except ffmpeg.UnreadableError as error:
        raise _not_media(name) from error
    if info.duration > MAX_HOURS * 3600:
        raise InputError(f"“{name}” is longer than {MAX_HOURS} hours. Split it into shorter recordings.")
    return info


def _read_info(source: Path, name: str, subformat: str | None) -> MediaInfo:
    description = ffmpeg.describe(source)
    container = subformat or description["format"]["format_name"].split(",")[0]
    video, sounds = Stream.picture_of(description), Stream.sounds_of(description)
    streams = [stream for stream in (video, *sounds) if stream]
    if not sounds and (not video or video.frames == 1):
        raise _not_media(name)
    if sum(track.channels for track in sounds) > MAX_CHANNELS:
        raise InputError(f"“{name}” has more than {MAX_CHANNELS} channels of sound. Export it with fewer.")

    stated = None if container in GUESSED_LENGTH else _stated_duration(description, streams)
    duration = stated or ffmpeg.measure_duration(source, [stream.index for stream in streams])
    if duration <= 0:
        raise InputError(f"“{name}” holds no picture or sound. Copy it again from the camera or recorder.")

    # A live recorder's file states no length and has no index: a browser plays it but cannot seek in it.
    seekable = "duration" in description["format"] and _start_time(description) <= MAX_START_SECONDS
    browser_type = _browser_type(container, video, sounds) if seekable else None
    return MediaInfo(name, round(duration, 3), container, video, sounds, browser_type)


def is_mono_or_stereo(sounds: Sequence[Stream]) -> bool:
    return len(sounds) <= 1 and all(track.channels <= 2 for track in sounds)


def _stated_duration(description: dict[str, Any], streams: list[Stream]) -> float | None:
    ends = [stream.end for stream in streams if stream.end]
    if len(ends) == len(streams):
        return max(ends) - _start_time(description)
    # The container's own figure may count a late start, or subtitles that outlast the picture.
    if len(description["streams"]) == len(streams) and _start_time(description) <= MAX_START_SECONDS:
        return float(description["format"].get("duration", 0))
    return None


def _start_time(description: dict[str, Any]) -> float:
    return float(description["format"].get("start_time", 0))


def _browser_type(container: str, video: Stream | None, tracks: Sequence[Stream]) -> str | None:
    # Browsers play one sound track, and leave out some channels of surround sound.
    if container not in BROWSER_FORMATS or not is_mono_or_stereo(tracks):
        return None
    subtype, pictures, sounds = BROWSER_FORMATS[container]
    # Browsers play the first track of each kind, which must be the one that is transcribed and cut.
    if video and not (video.is_first and video.codec in pictures and video.has_plain_pixels):
        return None
    if not all(track.is_first and track.codec in sounds for track in tracks):
        return None
    return f"{'video' if video else 'audio'}/{subtype}"


def _not_media(name: str) -> InputError:
    return InputError(
        f"“{name}” is not a video or sound recording. Choose a file such as MP4, MOV, MKV, WebM, WAV or MP3."
    )
