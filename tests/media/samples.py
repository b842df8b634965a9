"""Recordings made with ffmpeg's generators, and ways to look inside them."""

import json
import subprocess
import wave

import numpy as np

H264 = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p"
LEVELS_A_SECOND = 18


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def picture(seconds, size="64x48"):
    """Input whose brightness tells the time, for up to twelve seconds."""
    clock = f"color=s={size}:r=10:d={seconds},geq=lum='16+T*{LEVELS_A_SECOND}':cb=128:cr=128"
    return ["-f", "lavfi", "-i", clock]


def sound(seconds, beep_at=2):
    """Input that is silent but for half a second."""
    beep = f"aevalsrc='0.5*sin(2*PI*440*t)*between(t,{beep_at},{beep_at + 0.5})':s=48000:d={seconds}"
    return ["-f", "lavfi", "-i", beep]


def make(path, options="", inputs=None):
    """Write a recording, by default of four seconds with picture and sound."""
    ffmpeg(*(inputs or picture(4) + sound(4)), *options.split(), f"file:{path}")
    return path


def make_live_webm(path):
    """As a browser records: written to a pipe, so with no length, size or index."""
    path.write_bytes(ffmpeg(*picture(4), *sound(4), "-c:v", "libvpx", "-live", "1", "-f", "webm", "-"))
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
    """When a `sound` beeps, counting samples from the start of the file."""
    samples = np.frombuffer(ffmpeg("-i", f"file:{path}", "-ar", 16000, "-ac", 1, "-f", "s16le", "-"), "<i2")
    return np.argmax(np.abs(samples) > 4000) / 16000


def write_wav(path, samples):
    """Write samples between -1 and 1 in the form of a prepared recording's sound."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes((np.asarray(samples) * 32767).astype("<i2").tobytes())
    return path


def ignore_progress(message, fraction):
    pass
