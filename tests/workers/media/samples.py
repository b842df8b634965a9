"""Recordings made with ffmpeg's generators, and ways to look inside them."""

import json
import subprocess
import wave

import numpy as np

H264 = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p10le"
LEVELS_A_SECOND = 18
MAX_KEPT_BYTES = 10**7

_generated = {}  # Many tests ask for the same recording, which ffmpeg then makes only once.


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def picture(seconds, size="64x48"):
    """Input whose brightness tells the time, for up to twelve seconds."""
    clock = f"color=s={size}:r=10:d={seconds},geq=lum='16+T*{LEVELS_A_SECOND}':cb=128:cr=128"
    return ["-f", "lavfi", "-i", clock]


def sound(seconds, beep_at=2, hum=0):
    """Input that is no louder than `hum` but for half a second."""
    level = f"if(between(t,{beep_at},{beep_at + 0.5}),0.5,{hum})"
    return ["-f", "lavfi", "-i", f"aevalsrc='{level}*sin(2*PI*440*t)':s=48000:d={seconds}"]


def make(path, options="", inputs=None):
    """Write a recording, by default of four seconds with picture and sound."""
    arguments = (*(inputs or picture(4) + sound(4)), *options.split())
    if made := _generated.get(key := (path.suffix, arguments)):
        path.write_bytes(made)
        return path
    ffmpeg(*arguments, f"file:{path}")
    reads_no_file = arguments.count("-i") == arguments.count("lavfi")
    if reads_no_file and path.stat().st_size <= MAX_KEPT_BYTES:
        _generated[key] = path.read_bytes()
    return path


def make_live_webm(path):
    """As a browser records: written to a pipe, so with no length, size or index."""
    path.write_bytes(ffmpeg(*picture(4), *sound(4), "-c:v", "libvpx", "-live", "1", "-f", "webm", "-"))
    return path


def rotate(path):
    """Turn an MP4 on its side. Its matrix is edited in place, as ffmpeg's option differs between versions."""
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = bytes.fromhex("00000000 00010000 00000000 ffff0000 00000000")
    path.write_bytes(data)
    return path


def cut_short(path, keep=0.7):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * keep)])
    return path


def streams(path):
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", f"file:{path}"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["streams"]


def times_shown(path):
    """The time that each frame of a `picture` shows."""
    levels = ffmpeg("-i", f"file:{path}", "-vf", "crop=2:2", "-f", "rawvideo", "-")[::6]
    # Black to white is 0 to 255 in a JPEG, and 16 to 235 in video.
    black, scale = (0, 219 / 255) if path.suffix == ".jpg" else (16, 1)
    return [(level - black) * scale / LEVELS_A_SECOND for level in levels]


def beep_time(path):
    return beep_times(path)[0]


def beep_times(path):
    """When each `sound` beeps, counting samples from the start of the file."""
    samples = np.frombuffer(ffmpeg("-i", f"file:{path}", "-ar", 16000, "-ac", 1, "-f", "s16le", "-"), "<i2")
    loud = np.flatnonzero(np.abs(samples) > 4000) / 16000
    return loud[np.diff(loud, prepend=-1) > 0.2]


def write_wav(path, samples):
    """Write samples between -1 and 1 in the form of a prepared recording's sound."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes((np.asarray(samples) * 32767).astype("<i2").tobytes())
    return path


def ignore_progress(message, fraction):
    pass
