import os
import threading
from collections.abc import Iterator
from pathlib import Path

from faster_whisper import WhisperModel

from benchside.errors import BenchsideError
from benchside.formats.transcript import TranscriptLine
from benchside_workers.checkpoints.hub import converted
from benchside_workers.checkpoints.whisper import check_whisper, convert_whisper
from benchside_workers.progress import Progress
from benchside_workers.speech import activity
from benchside_workers.speech.audio import RATE, Samples, read
from benchside_workers.speech.lines import Heard, set_lines

MOST_THREADS = 8


class Whisper:
    def __init__(self, folder: Path) -> None:
        threads = min(os.cpu_count() or 1, MOST_THREADS)
        self._model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)

    def transcribe(self, audio: Path, start: float, end: float, progress: Progress) -> list[TranscriptLine]:
        """The lines spoken in this stretch of a recording's prepared sound, on the recording's clock."""
        progress("Transcribing", 0.0)
        samples = read(audio, start, end)
        heard = [
            Heard(word.text, start + word.start, start + word.end) for word in self._hear(samples, progress)
        ]
        progress("Transcribing", 1.0)
        return set_lines(heard, start, min(end, start + len(samples) / RATE))

    def _hear(self, samples: Samples, progress: Progress) -> Iterator[Heard]:
        lively = activity.lively_times(samples)
        if not len(lively):
            return
        segments, _ = self._model.transcribe(
            samples,
            clip_timestamps=[time for stretch in activity.stretches_around(lively) for time in stretch],
            vad_filter=False,
            word_timestamps=True,
            # Otherwise one misheard window can make all the later ones repeat it.
            condition_on_previous_text=False,
            # A stretch may open with clatter, so keep listening until the language is plain.
            language_detection_segments=5,
            language_detection_threshold=0.8,
        )
        for segment in segments:
            progress("Transcribing", min(float(segment.end) * RATE / len(samples), 1.0))
            if activity.any_between(lively, segment.start, segment.end):
                yield from (Heard(word.word, float(word.start), float(word.end)) for word in segment.words)


_loaded: dict[Path, Whisper] = {}
_loading = threading.Lock()


def load_whisper(name: str, progress: Progress) -> Whisper:
    """The model with this Hugging Face id or in this folder, fetched on first use. The last one is kept."""
    folder = converted(name, convert_whisper, progress, check=check_whisper)
    with _loading:
        if folder not in _loaded:
            progress("Loading the speech model", None)
            _loaded.clear()
            _loaded[folder] = _load(name, folder)
        return _loaded[folder]


def _load(name: str, folder: Path) -> Whisper:
    try:
        return Whisper(folder)
    except (RuntimeError, ValueError) as error:
        raise BenchsideError(
            f"{name} could not be loaded as a Whisper model: it is of another kind, or damaged. Delete it "
            "from Benchside’s cache, or set BENCHSIDE_WHISPER_MODEL to one such as openai/whisper-small."
        ) from error
