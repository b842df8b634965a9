"""A grey, humming video with one stretch that is magenta and whistles, and ways to find either again."""

import numpy as np

from tests.workers.media.samples import H264, ffmpeg, make

HUM_HZ, TONE_HZ, RATE, WINDOW = 300, 2000, 8000, 160


def private_video(path, seconds, private, *, rate="7", kept="1"):
    """`kept` chooses frames, which gives a variable rate."""
    within = f"gte(t,{private.start})*lt(t,{private.end})"
    picture = f"color=gray:s=64x48:r={rate}:d={seconds},drawbox=c=magenta:t=fill:enable='{within}'"
    sound = f"aevalsrc='0.5*sin(2*PI*t*if({within},{TONE_HZ},{HUM_HZ}))':s={RATE}:d={seconds}"
    inputs = ["-f", "lavfi", "-i", f"{picture},select='{kept}'", "-f", "lavfi", "-i", sound]
    return make(path, f"{H264} -vsync vfr", inputs)


def colours(path):
    """The mean red, green and blue of every frame."""
    pixels = ffmpeg("-i", path, "-vsync", "0", "-s", "1x1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    return np.frombuffer(pixels, "u1").reshape(-1, 3).tolist()


def is_private(colour):
    return max(colour) - min(colour) > 20


def is_black(colour):
    return max(colour) < 10


def tone_times(path, hertz=TONE_HZ):
    """The start of each fiftieth of a second in which that pitch sounds."""
    samples = np.frombuffer(ffmpeg("-i", path, "-ac", 1, "-ar", RATE, "-f", "f32le", "-"), "f4")
    windows = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, WINDOW)
    level = abs(np.fft.rfft(windows * np.hanning(WINDOW)))[:, hertz * WINDOW // RATE]
    return (np.flatnonzero(level > 0.5) * WINDOW / RATE).tolist()
