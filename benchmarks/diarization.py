"""The built-in diarizer's error beside that of calling everyone one speaker, and its speed and memory.

Both are given the words that Whisper heard. The error has no collar and counts overlapping speech.
Run: python -m benchmarks.diarization [--model openai/whisper-tiny] [--short] [--memory MINUTES...]
"""

import argparse
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchside.core.paths import bundled
from benchside.core.settings import get_settings
from benchside.formats.rttm import Turn, read_rttm
from benchside.formats.transcript import read_transcript
from benchside_workers.speech.audio import duration
from benchside_workers.speech.chunks import AudioChunk, plan_chunks
from benchside_workers.speech.diarize import diarize
from benchside_workers.speech.whisper import Whisper

SHARED = Path(__file__).parents[2] / "shared" / "data" / "media"
VIDEO = bundled("demo") / "titration" / "videos" / "titration.mp4"
SCRIPT = bundled("demo") / "titration" / "transcripts" / "titration_transcript.json"
# Each recording, and the file that says who really speaks in it.
SHORT = {
    SHARED / "sample.wav": SHARED / "sample.rttm",
    SHARED / "dev00.wav": SHARED / "dev00.rttm",
    SHARED / "apollo15_hammer_feather.webm": None,
}
LONG = {SHARED / "physicsworks_audio.webm": None, VIDEO: SCRIPT}


class Error(NamedTuple):
    """Shares of the time for which the reference's speakers speak."""

    missed: float
    false_alarm: float
    confused: float

    def __str__(self) -> str:
        return "{:5.1%} (missed {:.1%}, false alarm {:.1%}, confused {:.1%})".format(sum(self), *self)


def error(reference: Sequence[Turn], found: Sequence[Turn]) -> Error:
    edges = sorted({time for turn in (*reference, *found) for time in (turn.start, turn.end)})
    seconds = np.diff(edges)
    truly, supposedly = speaking(reference, edges), speaking(found, edges)
    agreement = (truly * seconds) @ supposedly.T
    right = agreement[linear_sum_assignment(agreement, maximize=True)].sum()
    surplus, total = supposedly.sum(axis=0) - truly.sum(axis=0), truly.sum(axis=0) @ seconds
    missed, false_alarm = np.maximum(-surplus, 0) @ seconds, np.maximum(surplus, 0) @ seconds
    return Error(missed / total, false_alarm / total, (total - missed - right) / total)


def speaking(turns: Sequence[Turn], edges: list[float]) -> np.ndarray:
    """For each speaker, 1 in each stretch between two edges in which they speak."""
    rows = {turn.speaker: np.zeros(len(edges) - 1) for turn in turns}
    for turn in turns:
        rows[turn.speaker][slice(*np.searchsorted(edges, [turn.start, turn.end]))] = 1
    return np.reshape(list(rows.values()), (len(rows), len(edges) - 1))


def quietly(message: str, fraction: float | None) -> None:
    pass


def extract(media: Path, audio: Path, *options: str) -> None:
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *options, "-i", str(media)]
    subprocess.run([*command, "-vn", "-ac", "1", "-ar", "16000", str(audio)], check=True)


def turns_in(file: Path) -> list[Turn]:
    if file.suffix == ".rttm":
        return read_rttm(file.read_bytes(), file.name)
    return [
        Turn(line.start, line.end, str(line.speaker))
        for line in read_transcript(file.read_bytes(), file.name)
    ]


def compare(whisper: Whisper, media: Path, audio: Path, reference: list[Turn] | None) -> None:
    extract(media, audio)
    chunks = (whisper.transcribe(AudioChunk(audio, *chunk), quietly) for chunk in plan_chunks(audio))
    speech = [(word.start, word.end) for chunk in chunks for line in chunk.lines for word in line.words]
    print(media.name)
    counts: dict[str, int | None] = {"count guessed": None}
    if reference:
        counts = {"all one speaker": 1, "count given": len({turn.speaker for turn in reference})} | counts
    for name, count in counts.items():
        wall, cpu = time.perf_counter(), time.process_time()
        turns = diarize(audio, speech, least=count, most=count, progress=quietly)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(
            f"  {name:16} {len({turn.speaker for turn in turns})} found,",
            f"{wall / duration(audio):.4f}× real time ({cpu / duration(audio):.4f}× in CPU),",
            f"error {error(reference, turns)}" if reference else "no reference",
        )


def weigh(minutes: int, audio: Path) -> None:
    """Peak allocation on the demo looped, as if somebody spoke in every second of it."""
    extract(VIDEO, audio, "-stream_loop", "-1", "-t", str(minutes * 60))
    speech = list(pairwise(np.arange(0, minutes * 60, 0.4).tolist()))
    tracemalloc.start()
    diarize(audio, speech, least=2, most=2, progress=quietly)
    print(f"{minutes:4} minutes: peak {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=get_settings().whisper_model)
    parser.add_argument("--short", action="store_true", help="only the recordings of under a minute")
    parser.add_argument("--memory", type=int, nargs="+", metavar="MINUTES", help="measure memory instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        audio = Path(folder) / "audio.wav"
        if options.memory:
            for minutes in options.memory:
                weigh(minutes, audio)
            return
        whisper = Whisper(options.model, "cpu", quietly)
        for media, reference in (SHORT if options.short else SHORT | LONG).items():
            if media.exists():
                compare(whisper, media, audio, turns_in(reference) if reference else None)
            else:
                print(f"{media.name} is not in {media.parent}")


if __name__ == "__main__":
    main()
