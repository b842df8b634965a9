"""Speech as different recorders in one room would hear it, for the tests and benchmarks of alignment."""

import numpy as np
from scipy.signal import butter, oaconvolve, sosfilt

from benchside_workers.speech.audio import SAMPLE_RATE


def recorded(sound, offset, seconds, drift=0.0):
    """What a recorder holds whose time t is `offset + t * (1 + drift)` of the sound."""
    held = np.zeros(round(seconds * SAMPLE_RATE), np.float32)
    for start in range(0, len(held), 10**6):
        part = held[start : start + 10**6]
        places = offset * SAMPLE_RATE + (start + np.arange(len(part))) * (1 + drift)
        low = max(int(places[0]), 0)
        if len(source := sound[low : max(int(places[-1]) + 2, 0)]):
            part[:] = np.interp(places - low, np.arange(len(source)), source, 0, 0)
    return held


def heard(sound, random, *, snr=30, echo=0.0, band=(80, 7000), gain=1.0):
    """Through a room whose echo lasts `echo` seconds and outweighs the direct sound, and a microphone."""
    time = np.arange(round(max(echo, 0.05) * SAMPLE_RATE)) / SAMPLE_RATE
    response = np.zeros(len(time))
    if echo:
        response = random.normal(size=len(time)) * 1000 ** (-time / echo) * (time > 0.005)
        response *= 2 / np.linalg.norm(response)
    response[0] = 1
    response = sosfilt(butter(2, band, "bandpass", fs=SAMPLE_RATE, output="sos"), response)
    sound = oaconvolve(sound.astype(np.float32), response.astype(np.float32))[: len(sound)]
    sound *= 0.05 / (sound.std() or 1)
    sound += random.standard_normal(len(sound), np.float32) * (0.05 * 10 ** (-snr / 20))
    return np.clip(sound * gain, -1, 0.9999)


def hum(seconds, mains=60):
    time = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    second = sum(
        np.sin(2 * np.pi * mains * harmonic * time + harmonic) / harmonic for harmonic in range(1, 30)
    )
    return np.tile(0.03 * second, seconds).astype(np.float32)


def worst_error(alignment, offset, drift, seconds, reference_seconds):
    """In seconds, at either end of the stretch that both hold."""
    ends = max(0, -offset), min(seconds, reference_seconds - offset)
    return max(abs(alignment.offset - offset + time * (alignment.drift - drift)) for time in ends)


def lapels(voices, random, *, bleed, gains, snr=35):
    """A microphone for each voice, which hears the others `bleed` decibels fainter and through the room."""
    afar = [heard(voice, random, snr=200, echo=0.5) * voice.std() / 0.05 for voice in voices]
    noise = sum(voices).std() * 10 ** (-snr / 20)
    for voice, own_echo, gain in zip(voices, afar, gains, strict=True):
        sound = voice + (sum(afar) - own_echo) * 10 ** (-bleed / 20) + random.normal(0, noise, len(voice))
        yield np.clip(sound * gain, -1, 0.9999)
