"""The built-in diarizer's error beside that of the one it replaced, and its speed and memory.

The earlier one is read from Git's history. The error has no collar and counts overlapping speech.
Run: python -m benchmarks.diarization [--short | --meetings FOLDER | --spliced MINUTES | --memory MINUTES...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
import tracemalloc
import wave
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, cast

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchside.core.paths import bundled
from benchside.core.settings import get_settings
from benchside.formats.rttm import Turn, read_rttm
from benchside.formats.transcript import read_transcript
from benchside_workers.speech.audio import SAMPLE_RATE, Samples, duration, read
from benchside_workers.speech.chunks import AudioChunk, plan_chunks
from benchside_workers.speech.diarize import diarize
from benchside_workers.speech.whisper import Whisper

EARLIER_COMMIT = "2a7e0ea"
SHARED = Path(__file__).parents[2] / "shared" / "data" / "media"
VIDEO = bundled("demo") / "titration" / "videos" / "titration.mp4"
SCRIPT = bundled("demo") / "titration" / "transcripts" / "titration_transcript.json"
LECTURE = SHARED / "physicsworks_audio.webm"
# Each recording, and the file that says who really speaks in it.
RECORDINGS = {
    SHARED / "sample.wav": SHARED / "sample.rttm",
    SHARED / "dev00.wav": SHARED / "dev00.rttm",
    VIDEO: SCRIPT,
}
SPLICED_VOICES = (
    ("SPEAKER_00", "SPEAKER_01", "lecturer"),
    ("SPEAKER_00", "SPEAKER_01", "lecturer", "speaker91", "MEE009"),
    ("SPEAKER_00", "SPEAKER_01", "lecturer", "speaker90", "speaker91", "MEE009", "MEE012"),
)

Diarize = Callable[..., list[Turn]]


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


@cache
def earlier_diarizer() -> Diarize:
    for name in ("diarize_features", "diarize_voices", "diarize"):
        file = f"{EARLIER_COMMIT}:workers/benchside_workers/speech/{name}.py"
        source = subprocess.check_output(["git", "show", file], cwd=Path(__file__).parent, text=True)
        module = sys.modules[f"earlier_{name}"] = ModuleType(f"earlier_{name}")
        exec(source.replace("benchside_workers.speech.diarize_", "earlier_diarize_"), vars(module))
    return cast(Diarize, module.diarize)


def compare(
    name: str, audio: Path, speech: list[tuple[float, float]], reference: list[Turn], *, counted: bool
) -> list[float]:
    """Print and return the error of each diarizer, without the number of speakers and perhaps with it."""
    speakers, errors = len({turn.speaker for turn in reference}), []
    print(f"{name}: {speakers} speakers")
    for count in (None, speakers) if counted else (None,):
        for label, method in (("built in", diarize), ("earlier", earlier_diarizer())):
            cpu = time.process_time()
            turns = method(audio, speech, least=count, most=count, progress=quietly)
            cpu = time.process_time() - cpu
            errors.append(error(reference, turns))
            print(
                f"  {label:8} {'count given' if count else 'no count':11}",
                f"{len({turn.speaker for turn in turns}):2} found, error {errors[-1]},",
                f"{cpu / duration(audio):.3f}× real time in CPU",
                flush=True,
            )
    return [sum(each) for each in errors]


def compare_on_words(whisper: Whisper, media: Path, audio: Path, reference: list[Turn]) -> list[float]:
    extract(media, audio)
    chunks = (whisper.transcribe(AudioChunk(audio, *chunk), quietly) for chunk in plan_chunks(audio))
    speech = [(word.start, word.end) for chunk in chunks for line in chunk.lines for word in line.words]
    return compare(media.name, audio, speech, reference, counted=True)


def meetings_in(folder: Path) -> Iterator[tuple[Path, list[Turn]]]:
    """The folder's WAV files with ten seconds or more of turns in its RTTM files, which may cover many."""
    rows = [row for file in folder.glob("*.rttm") for row in file.read_bytes().splitlines()]
    for media in sorted(folder.glob("*.wav")):
        own = [row for row in rows if row.split()[1:2] == [media.stem.encode()]]
        turns = read_rttm(b"\n".join(own), media.name) if own else []
        if sum(turn.end - turn.start for turn in turns) >= 10:
            yield media, turns


def solo_remarks(audio: Path, turns: Sequence[Turn]) -> dict[str, list[Samples]]:
    """Each speaker's stretches of over a second in which nobody else speaks."""
    edges = sorted({time for turn in turns for time in (turn.start, turn.end)})
    remarks = defaultdict(list)
    for start, end in pairwise(edges):
        speakers = [turn.speaker for turn in turns if turn.start <= start and end <= turn.end]
        if len(speakers) == 1 and end - start > 1:
            remarks[speakers[0]].append(read(audio, start, end))
    return remarks


def splice(remarks: dict[str, list[Samples]], seconds: float, audio: Path) -> list[Turn]:
    """Write a conversation of remarks drawn at random, each at its own level, and return its turns."""
    random, turns = np.random.default_rng(7), []
    with wave.open(str(audio), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        while (start := file.tell() / SAMPLE_RATE) < seconds:
            speaker = list(remarks)[random.integers(len(remarks))]
            remark = remarks[speaker][random.integers(len(remarks[speaker]))]
            turns.append(Turn(start, start + len(remark) / SAMPLE_RATE, speaker))
            sound = np.pad(
                remark / remark.std() * random.uniform(800, 1600), (0, int(random.integers(SAMPLE_RATE)))
            )
            file.writeframes(random.normal(sound, 10).clip(-32768, 32767).astype(np.int16).tobytes())
    return turns


def compare_on_splices(minutes: int, audio: Path) -> None:
    """The diarizers are told where the remarks are, in place of words."""
    extract(LECTURE, audio)
    remarks = solo_remarks(audio, [Turn(start, start + 8, "lecturer") for start in range(0, 168, 8)])
    for media, reference in RECORDINGS.items():
        extract(media, audio)
        remarks |= solo_remarks(audio, turns_in(reference))
    for voices in SPLICED_VOICES:
        turns = splice({voice: remarks[voice] for voice in voices}, minutes * 60, audio)
        compare(f"{minutes} minutes", audio, [(turn.start, turn.end) for turn in turns], turns, counted=False)


def weigh(minutes: int, audio: Path) -> None:
    """Peak allocation on the demo looped, as if somebody spoke in every second of it."""
    extract(VIDEO, audio, "-stream_loop", "-1", "-t", str(minutes * 60))
    speech = list(pairwise(np.arange(0, minutes * 60, 0.4).tolist()))
    tracemalloc.start()
    diarize(audio, speech, least=None, most=None, progress=quietly)
    print(f"{minutes:4} minutes: peak {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=get_settings().whisper_model)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--short", action="store_true", help="only the recordings of under a minute")
    instead.add_argument("--meetings", type=Path, metavar="FOLDER", help="use its WAV and RTTM files")
    instead.add_argument("--spliced", type=int, metavar="MINUTES", help="use spliced conversations")
    instead.add_argument("--memory", type=int, nargs="+", metavar="MINUTES", help="measure memory")
    options = parser.parse_args()
    if not (options.memory or options.meetings or SHARED.is_dir()):
        parser.error(f"the recordings are not in {SHARED}")
    with tempfile.TemporaryDirectory() as folder:
        audio = Path(folder) / "audio.wav"
        if options.memory:
            for minutes in options.memory:
                weigh(minutes, audio)
        elif options.spliced:
            compare_on_splices(options.spliced, audio)
        elif options.meetings:
            whisper = Whisper(options.model, "cpu", quietly)
            errors = [
                compare_on_words(whisper, media, audio, turns)
                for media, turns in meetings_in(options.meetings)
            ]
            print("Mean of each row:", *(f"{mean:.1%}" for mean in np.mean(errors, axis=0)))
        else:
            whisper = Whisper(options.model, "cpu", quietly)
            for media, reference in RECORDINGS.items():
                if not (options.short and media == VIDEO):
                    compare_on_words(whisper, media, audio, turns_in(reference))


if __name__ == "__main__":
    main()
