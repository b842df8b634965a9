"""The share of speech that personal microphones give to the wrong person, beside taking the loudest as it is.

Two real voices, each cut from its own clip, take turns of 0.5 to 8 s for ten minutes. Each microphone hears
the other voice through a generated room. Their gains differ by 20 dB, and their alignment is 20 ms out.
Run: python -m benchmarks.microphones
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.alignment import SHARED, decode
from benchside.formats.rttm import Turn, read_rttm
from benchside_workers.speech.audio import SAMPLE_RATE, Samples
from benchside_workers.speech.loudness import FRAMES_PER_SECOND, frame_power
from benchside_workers.speech.microphones import turns_by_microphone
from benchside_workers.speech.transcribed_sound import Source
from tests.workers.media.rooms import lapels, recorded
from tests.workers.media.samples import write_wav

SECONDS = 600
NAMES = "first", "second"


def voices_of_the_call() -> list[Samples]:
    """What each of its two people says while the other is quiet."""
    sound, turns = decode(SHARED / "sample.wav"), read_rttm((SHARED / "sample.rttm").read_bytes(), "")
    speaking = {turn.speaker: np.zeros(len(sound), bool) for turn in turns}
    for turn in turns:
        speaking[turn.speaker][round(turn.start * SAMPLE_RATE) : round(turn.end * SAMPLE_RATE)] = True
    first, second = speaking.values()
    return [sound[first & ~second], sound[second & ~first]]


def conversation(share: float, random: np.random.Generator) -> tuple[list[Samples], list[Turn]]:
    """The second person has `share` of the turns. Each turn is up to 4 dB louder or softer than usual."""
    speech, voices = voices_of_the_call(), np.zeros((2, SECONDS * SAMPLE_RATE), np.float32)
    turns, start = [], 1.0
    while start < SECONDS - 10:
        who, seconds = int(random.random() < share), random.uniform(0.5, 8)
        said = np.roll(speech[who], random.integers(len(speech[who])))[: round(seconds * SAMPLE_RATE)]
        voices[who, round(start * SAMPLE_RATE) :][: len(said)] = said * 10 ** random.uniform(-0.2, 0.2)
        turns.append(Turn(start, start + len(said) / SAMPLE_RATE, NAMES[who]))
        start = turns[-1].end + random.uniform(0, 1)
    return list(voices), turns


def by_frame(turns: list[Turn]) -> np.ndarray:
    speakers = np.full(SECONDS * FRAMES_PER_SECOND, -1)
    for start, end, name in turns:
        speakers[round(start * FRAMES_PER_SECOND) : round(end * FRAMES_PER_SECOND)] = NAMES.index(name)
    return speakers


def measure(
    title: str, folder: Path, *, bleed: int, share: float = 0.5, snr: int = 30, stop: int = SECONDS
) -> None:
    random = np.random.default_rng(0)
    voices, turns = conversation(share, random)
    first, second = lapels(voices, random, bleed=bleed, gains=(1, 0.1), snr=snr)
    wavs = write_wav(folder / "1.wav", first), write_wav(folder / "2.wav", recorded(second, 0.02, stop))
    began = time.process_time()
    found = by_frame(turns_by_microphone(list(zip(NAMES, map(Source, wavs), strict=True)), SECONDS))
    seconds, truth = time.process_time() - began, by_frame(turns)
    loudest = np.argmax([np.pad(frame_power(wav), (0, len(truth)))[: len(truth)] for wav in wavs], axis=0)
    speech = truth >= 0
    print(
        f"{title:38} wrong person {np.mean(((found != truth) & (found >= 0))[speech]):5.1%},",
        f"nobody {np.mean(found[speech] < 0):5.1%}, {seconds:.2f} s of CPU;",
        f"loudest as it is {np.mean((loudest != truth)[speech]):5.1%}",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for bleed in 15, 10, 6:
            measure(f"Bleed {bleed} dB down", folder, bleed=bleed)
        measure("10 dB down, noise 10 dB below speech", folder, bleed=10, snr=10)
        measure("10 dB down, one has 3% of the turns", folder, bleed=10, share=0.03)
        measure("10 dB down, one never speaks", folder, bleed=10, share=0)
        measure("10 dB down, one stops half way", folder, bleed=10, stop=SECONDS // 2)


if __name__ == "__main__":
    main()
