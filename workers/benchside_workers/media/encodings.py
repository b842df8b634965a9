"""How the copies of a recording are encoded."""

from pathlib import Path

from benchside_workers.media.ffmpeg import Filters, Mixed, Output
from benchside_workers.media.probe import MediaInfo
from benchside_workers.media.streams import Stream

MP4 = {"f": "mp4", "movflags": "+faststart"}
H264 = {"c:v": "libx264", "preset": "veryfast", "pix_fmt": "yuv420p"}
JPEG = {"f": "mjpeg", "q:v": 3, "pix_fmt": "yuvj420p"}
JPEG_END = b"\xff\xd9"
SMALL = {**MP4, **H264, "g": 10}
SMALL_WIDTH = 480
BROWSER_PICTURE = {**H264, "g": 60}
BROWSER_SOUND = {"c:a": "aac", "ac": 2}
BROWSER_SAMPLE_RATE = 48000
SPEECH_SAMPLE_RATE = 16000
MAX_SIDE = 1920
# A JPEG cannot say that it has the colour matrix of HD video, so it must be given the older one.
JPEG_COLOURS: Filters = {"scale@jpeg": {"out_color_matrix": "bt601", "out_range": "pc"}}
# Rounding up makes frame n the picture at n seconds; the default takes it half a second later.
EACH_SECOND: Filters = {"fps": {"fps": 1, "start_time": 0, "round": "up"}}
# Containers that give each frame its time. From the others, copied frames would play out of order.
TIMED_CONTAINERS = ("mov", "quicktime", "matroska", "webm", "mpegts", "flv")


def speech_output(path: Path, sound: Mixed) -> Output:
    return Output(path, {}, {"f": "wav", "ac": 1, "c:a": "pcm_s16le"}, sound)


def gapless_audio(rate: int) -> Filters:
    """Fill a late start and any gap with silence, so that a sample's position gives its time."""
    return {"aresample": {"osr": rate, "async": 1, "first_pts": 0}}


def is_browser_picture(info: MediaInfo) -> bool:
    """Whether browsers play the picture once it is copied into an MP4."""
    is_plain_h264 = info.video and info.video.codec == "h264" and info.video.has_plain_pixels
    return bool(is_plain_h264) and info.container in TIMED_CONTAINERS


def constant_frame_rate(video: Stream) -> float:
    # Files with a variable rate claim anything from 0 to 1,000 frames a second.
    return video.frame_rate if 10 <= video.frame_rate <= 61 else 30


def at_frame_rate(video: Stream, rate: float) -> Filters:
    return {**({"yadif": {}} if video.interlaced else {}), "fps": {"fps": rate, "start_time": 0}}


def tone_mapped(video: Stream) -> Filters:
    """Turn HDR into ordinary video. It is slow for each pixel, so it comes after any scaling.

    HDR's reference white of 203 nits is taken as white. All below 60% of it is kept as it is, and the rest,
    up to 1,000 nits, is compressed.
    """
    if not video.hdr_transfer:
        return {}
    source = {"tin": video.hdr_transfer, "pin": "bt2020", "min": "bt2020nc"}
    return {
        "zscale@linear": {**source, "t": "linear", "p": "bt709", "npl": 203},
        "format@linear": {"pix_fmts": "gbrpf32le"},
        "tonemap": {"tonemap": "mobius", "param": 0.6, "peak": 5, "desat": 0},
        "zscale": {"t": "bt709", "m": "bt709", "r": "tv"},
        "format": {"pix_fmts": "yuv420p"},
    }


def letterboxed(width: int, height: int) -> Filters:
    """The whole picture in a frame of exactly this size, with black bars if its shape differs."""
    return {
        "scale": {
            "w": f"2*ceil(min({width},{height}*dar)/2)",
            "h": f"2*ceil(min({height},{width}/dar)/2)",
            "out_range": "tv",
        },
        "setsar": {"r": 1},
        "pad": {"w": width, "h": height, "x": -1, "y": -1},
    }
