"""The default engine: faster-whisper."""

import ctypes
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import ctranslate2
from faster_whisper import WhisperModel

from benchside.annotation.transcripts.options import Device
from benchside.core.errors import BenchsideError, InputError
from benchside.formats.sentences import RecognizedWord, split_into_lines
from benchside_workers.checkpoints.cache import converted_model
from benchside_workers.checkpoints.whisper import check_whisper, convert_whisper
from benchside_workers.engine.progress import Progress
from benchside_workers.speech import activity
from benchside_workers.speech.audio import SAMPLE_RATE, Samples, read
from benchside_workers.speech.chunks import AudioChunk, ChunkTranscript
from benchside_workers.speech.vocabulary import as_prompt

USE_THE_CPU = "In a terminal, transcribe on the CPU with `benchside run NAME --device cpu`"
MAX_THREADS = 8
LANGUAGE_CONFIDENCE = 0.8
# Whisper may invent a whole sentence in the last moment of a stretch. This is three times a usual pace.
MAX_CHARACTERS_PER_SECOND, SLACK_SECONDS = 50, 0.3
DECODING = {
    "vad_filter": False,
    "word_timestamps": True,
    # Otherwise one misheard window can make all the later ones repeat it.
    "condition_on_previous_text": False,
}


class DecodingHints(NamedTuple):
    language: str
    prompt: str | None


class Whisper:
    model_class: Any = WhisperModel

    def __init__(self, name: str, device: Device, progress: Progress) -> None:
        """`name` is a folder or a Hugging Face id, which is fetched on first use."""
        self.device = choose_device(device)
        folder = converted_model(name, convert_whisper, progress, check=check_whisper)
        progress("Loading the speech model", None)
        try:
            self._model = self.model_class(str(folder), **model_settings(self.device))
        except (RuntimeError, ValueError) as error:
            if "CUDA" in str(error):
                raise BenchsideError(f"The GPU cannot run {name}: {error}. {USE_THE_CPU}.") from error
            raise BenchsideError(
                f"{name} could not be loaded as a Whisper model: it is of another kind, or damaged. "
                "Delete it from Benchside’s cache, or choose one such as openai/whisper-small."
            ) from error

    def transcribe(self, chunk: AudioChunk, progress: Progress) -> ChunkTranscript:
        progress("Transcribing", 0.0)
        self._check_language(chunk.language)
        samples = read(chunk.audio, chunk.start, chunk.end)
        active = activity.active_times(samples)
        if not len(active):
            return ChunkTranscript([], chunk.language)
        language, sure = (chunk.language, True) if chunk.language else self._detect_language(samples, active)
        hints = DecodingHints(language, as_prompt(chunk.hints.terms(self._count_tokens)))
        words = [
            RecognizedWord(word.text, chunk.start + word.start, chunk.start + word.end)
            for word in self._recognize(samples, active, hints, progress)
        ]
        progress("Transcribing", 1.0)
        lines = split_into_lines(words, chunk.start, min(chunk.end, chunk.start + len(samples) / SAMPLE_RATE))
        return ChunkTranscript(lines, language if sure else None)

    def _check_language(self, language: str | None) -> None:
        known = sorted(self._model.supported_languages)
        if language and language not in known:
            raise InputError(
                f"“{language}” is not a language code that this speech model knows. "
                f"Leave the language out, or choose from {', '.join(known)}."
            )

    def _detect_language(self, samples: Samples, active: activity.Times) -> tuple[str, bool]:
        """The language, and whether it is certain enough to keep for the rest of the recording."""
        if not self._model.model.is_multilingual:
            return "en", True
        first = round(activity.stretches_around(active)[0][0] * SAMPLE_RATE)
        # The sound may open with clatter, so keep listening until the language is clear.
        language, probability, _ = self._model.detect_language(
            samples[first:], language_detection_segments=5, language_detection_threshold=LANGUAGE_CONFIDENCE
        )
        return language, probability > LANGUAGE_CONFIDENCE

    def _count_tokens(self, term: str) -> int:
        return len(self._model.hf_tokenizer.encode(f" {term}", add_special_tokens=False))

    def _recognize(
        self, samples: Samples, active: activity.Times, hints: DecodingHints, progress: Progress
    ) -> Iterator[RecognizedWord]:
        segments, _ = self._model.transcribe(
            samples,
            language=hints.language,
            hotwords=hints.prompt,  # unlike `initial_prompt`, these reach every window
            clip_timestamps=[time for stretch in activity.stretches_around(active) for time in stretch],
            **DECODING,
        )
        for segment in segments:
            progress("Transcribing", min(float(segment.end) * SAMPLE_RATE / len(samples), 1.0))
            max_length = MAX_CHARACTERS_PER_SECOND * (segment.end - segment.start + SLACK_SECONDS)
            if len(segment.text) <= max_length and activity.any_between(active, segment.start, segment.end):
                for word in segment.words:
                    yield RecognizedWord(word.word, float(word.start), float(word.end))


def model_settings(device: str) -> dict[str, Any]:
    threads = 0 if os.environ.get("OMP_NUM_THREADS") else min(os.cpu_count() or 1, MAX_THREADS)
    return {"device": device, "compute_type": "int8" if device == "cpu" else "auto", "cpu_threads": threads}


def choose_device(wanted: Device) -> str:
    if wanted != "cpu" and _has_gpu():
        return "cuda"
    if wanted == "cuda":
        raise InputError(
            f"No NVIDIA GPU with CUDA 12’s libraries was found. {USE_THE_CPU}, "
            "or install the libraries with `scripts/start --whisperx`."
        )
    return "cpu"


def _has_gpu() -> bool:
    try:
        ctypes.CDLL("libcublas.so.12")  # CTranslate2 itself would fail only once it is transcribing.
    except OSError:
        return False
    return bool(ctranslate2.get_cuda_device_count())
