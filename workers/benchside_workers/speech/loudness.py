from pathlib import Path

import numpy as np

from benchside_workers.speech.audio import SAMPLE_RATE, Samples, duration, read

FRAMES_PER_SECOND = 20
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_SECOND
ROUNDING_POWER = 1e-10


def frame_power(audio: Path) -> Samples:
    """The variance of each frame, which leaves out a recorder's constant bias and most rumble."""
    minutes = []
    for start in range(0, int(duration(audio)) + 1, 60):
        samples = read(audio, start, start + 60)
        frames = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES)
        minutes.append(frames.var(axis=1) + ROUNDING_POWER)
    return np.concatenate(minutes)
