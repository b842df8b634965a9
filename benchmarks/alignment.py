"""How well and how fast tracks are lined up by sound, beside plain cross-correlation of the samples.

Speech is the demo's and the shared clips', heard through two generated rooms and microphones. Two hours are
spliced from short pieces of it, each at a speed of its own, so that only one offset is true.
Run: python -m benchmarks.alignment [--trials 12] [--seed 0] [--short]
"""

import argparse
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import correlate

from benchside.core.paths import bundled
from benchside_workers.media.alignment import MAX_ERROR, Alignment, align
from benchside_workers.speech.audio import SAMPLE_RATE, Samples, duration, read
from tests.workers.media.rooms import heard, hum, recorded, worst_error
from tests.workers.media.samples import write_wav

SHARED = Path(__file__).parents[2] / "shared" / "data" / "media"
DEMO = bundled("demo") / "titration" / "videos" / "titration.mp4"
CLIPS = ["physicsworks_audio.webm", "sample.wav", "dev00.wav", "apollo15_hammer_feather.webm"]


class Case(NamedTuple):
    kind: str
    reference: Samples
    track: Samples
    truth: tuple[float, float] | None = None  # the offset and drift, if one line fits
    verdict: str = "matched"


def decode(path: Path) -> Samples:
    command = ["ffmpeg", "-v", "error", "-i", path, "-ac", "1", "-ar", str(SAMPLE_RATE), "-f", "f32le", "-"]
    sound = np.frombuffer(subprocess.check_output(command), np.float32)
    return sound * (0.05 / sound.std())


def spliced(speech: Samples, seconds: int, random: np.random.Generator) -> Samples:
    """With a silence of some minutes about every quarter of an hour."""
    sound, at = np.zeros(seconds * SAMPLE_RATE, np.float32), 0
    while at < len(sound):
        start = random.uniform(0, len(speech) / SAMPLE_RATE - 10)
        piece = recorded(speech, start, random.uniform(2, 6), random.uniform(-0.2, 0.25))[: len(sound) - at]
        sound[at : at + len(piece)] = piece
        at += len(piece) + SAMPLE_RATE * (random.integers(60, 300) if random.random() < 0.005 else 0)
    return sound


def short_cases(real: Samples, demo: Samples, random: np.random.Generator) -> Iterator[Case]:
    def room(sound: Samples, snr: tuple[int, int] = (5, 25)) -> Samples:
        band = random.uniform(60, 400), random.uniform(3000, 7500)
        gain = 10 ** random.uniform(-1.5, 0.7)
        return heard(
            sound, random, snr=random.uniform(*snr), echo=random.uniform(0, 0.8), band=band, gain=gain
        )

    def pair(
        kind: str, sound: Samples, offset: float, seconds: float, snr: tuple[int, int] = (5, 25)
    ) -> Case:
        drift = random.uniform(-1e-3, 1e-3)
        track = room(recorded(sound, offset, seconds, drift), snr)
        return Case(kind, room(sound), track, (offset, drift))

    start = random.uniform(0, 170)
    yield pair("Five minutes", real, random.uniform(-60, 60), 300)
    yield pair("Eleven minutes of the demo", demo, random.uniform(-60, 60), 600)
    yield pair("Noise 0 to 10 dB above the speech", real, random.uniform(-60, 60), 300, (-10, 0))
    yield pair("25 s within five minutes", real, random.uniform(0, 270), 25)
    yield pair("25 s each", recorded(real, start, 25), random.uniform(-5, 5), 25)
    clip = decode(SHARED / random.choice(CLIPS[1:]))[: 30 * SAMPLE_RATE]
    yield pair("A call, a meeting or a radio, 30 s", clip, random.uniform(-5, 5), 30, (0, 10))
    both = room(real[: 170 * SAMPLE_RATE]), room(recorded(real, 140, 160))
    yield Case("30 s of overlap", *both, (140, 0))

    for kind, sound in ("Same speaker, other words", recorded(real, 0, 200)), ("Same synthetic voices", demo):
        cut = round(random.uniform(0.2, 0.8) * len(sound))
        yield Case(kind, room(sound[:cut], (20, 40)), room(sound[cut:], (20, 40)), verdict="unrelated")
    clips = (room(recorded(real, time, 25)) for time in (start, start + 30))
    yield Case("Other words, 25 s each", *clips, verdict="unrelated")
    mains = hum(100, random.choice([50, 60]))
    clips = (room(recorded(real, time, 100) + mains) for time in (start, start + 100))
    yield Case("Same hum, other words", *clips, verdict="unrelated")
    yield Case("Same hum alone", room(mains) * 3, mains, verdict="unrelated")
    loop = np.tile(recorded(real, start, period := random.uniform(1, 40)), int(200 / period))
    yield Case("A loop", room(loop), room(recorded(loop, random.uniform(0, 20), 150)), verdict="doubtful")
    cut, lost = random.uniform(30, 250), 10 ** random.uniform(-0.9, 1.3)
    paused = np.concatenate([recorded(real, 0, cut), recorded(real, cut + lost, 300 - cut - lost)])
    yield Case("A pause of 0.13 to 20 s", room(real), room(paused), verdict="doubtful")
    yield Case("Faint hiss", room(real), heard(0 * real, random, gain=0.1), verdict="silent")


def long_cases(speech: Samples, random: np.random.Generator) -> Iterator[Case]:
    sound = spliced(speech, 7200, random)
    reference = heard(sound, random, snr=10, echo=0.6)
    for offset, drift in (-83.217, 2e-4), (412.5, -1e-3):
        track = heard(recorded(sound, offset, 7200, drift), random, snr=0, echo=0.3, band=(300, 3400))
        yield Case(f"Two hours, {drift * 1e6:g} ppm", reference, track, (offset, drift))
    track = heard(np.delete(sound, slice(6900 * SAMPLE_RATE, 6901 * SAMPLE_RATE)), random)
    yield Case("Two hours, a second lost", reference, track, verdict="doubtful")
    yield Case(
        "Two hours, same phrases reordered",
        reference,
        heard(spliced(speech, 7200, random), random),
        None,
        "unrelated",
    )


def cross_correlate(reference: Path, track: Path) -> Alignment:
    """It knows nothing of drift, and always answers."""
    first, second = (read(path, 0, duration(path))[::4].copy() for path in (reference, track))
    lag = int(np.abs(correlate(first, second, method="fft")).argmax()) - len(second) + 1
    return Alignment(lag * 4 / SAMPLE_RATE, 0, "matched", "")


def timed(method: Callable[[Path, Path], Alignment], *wavs: Path) -> tuple[Alignment, float, float]:
    """The result, its CPU seconds, and the peak megabytes of the whole process."""
    began = time.process_time()
    alignment = method(*wavs)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    return alignment, time.process_time() - began, int(peak.split()[1]) / 1000


def measure(cases: Iterator[Case], folder: Path, *, alone: bool) -> None:
    """With `alone`, each alignment gets a new process, so that its memory can be told."""
    results: dict[tuple[str, str], list[tuple[str, float, float, float]]] = {}
    for case in cases:
        wavs = (
            write_wav(folder / "reference.wav", case.reference),
            write_wav(folder / "track.wav", case.track),
        )
        for method in align, cross_correlate:
            if alone:
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    found, *cost = process.submit(timed, method, *wavs).result()
            else:
                found, *cost = timed(method, *wavs)
            matched = found.verdict == "matched"
            error = (
                worst_error(found, *case.truth, *map(duration, wavs[::-1])) if case.truth and matched else 0
            )
            if matched and (not case.truth or error > MAX_ERROR):
                outcome = "FALSE MATCH"
            else:
                outcome = "right" if found.verdict == case.verdict else f"called {found.verdict}"
            results.setdefault((case.kind, method.__name__), []).append((outcome, error, *cost))
    for (kind, method_name), rows in results.items():
        outcomes, errors, seconds, megabytes = zip(*rows, strict=True)
        counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).most_common())
        error_text = f"; worst error {max(errors) * 1000:.0f} ms" if max(errors) else ""
        cost_text = f"; {max(seconds):.1f} s of CPU, {max(megabytes):.0f} MB" if alone else ""
        print(f"{kind:35}{method_name:17}{counts}{error_text}{cost_text}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--short", action="store_true", help="leave out the two-hour cases")
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    real, demo = np.concatenate([decode(SHARED / name) for name in CLIPS]), decode(DEMO)
    with tempfile.TemporaryDirectory() as folder:
        cases = (case for _ in range(arguments.trials) for case in short_cases(real, demo, random))
        measure(cases, Path(folder), alone=False)
        if not arguments.short:
            measure(long_cases(np.concatenate([real, demo]), random), Path(folder), alone=True)


if __name__ == "__main__":
    main()
