import heapq
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from nltk.tokenize import PunktSentenceTokenizer
from whisperx import alignment, asr

from benchside.annotation.transcripts.options import Device
from benchside.core.errors import BenchsideError
from benchside.formats.sentences import RecognizedWord
from benchside_workers.engine.progress import Progress
from benchside_workers.speech.activity import Times
from benchside_workers.speech.audio import SAMPLE_RATE, Samples
from benchside_workers.speech.whisper import DecodingHints, Whisper

# For English, the same weights as WhisperX's own choice, but from the hub that the other models come from.
ALIGNERS = {
    **alignment.DEFAULT_ALIGN_MODELS_HF,
    **alignment.DEFAULT_ALIGN_MODELS_TORCH,
    "en": "facebook/wav2vec2-base-960h",
}
GPU_BATCH = 8
MIN_SEGMENT_SECONDS = 1.0
MIN_LOG_PROBABILITY = -1.0
# An aligned word is a little shorter than its sound.
MUTE_MARGIN_SECONDS, ACTIVITY_MARGIN_SECONDS = 0.3, 0.8

# WhisperX would download NLTK's tables to find sentences. Only words are used, so no tables are needed.
alignment.nltk_load = lambda _name: PunktSentenceTokenizer()

Segment = dict[str, Any]


class WhisperX(Whisper):
    """Falls back on plain Whisper for languages that have no aligner, and for speech that WhisperX skips."""

    model_class = asr.WhisperModel

    def __init__(self, name: str, device: Device, progress: Progress) -> None:
        super().__init__(name, device, progress)
        self._pipeline = asr.load_model("", self.device, model=self._model)
        self._aligners: dict[str, tuple[Any, Any]] = {}

    def _recognize(
        self, samples: Samples, active: Times, hints: DecodingHints, progress: Progress
    ) -> Iterator[RecognizedWord]:
        if hints.language not in ALIGNERS:
            return super()._recognize(samples, active, hints, progress)
        aligner = self._aligner(hints.language, progress)
        segments = self._segments(samples, hints, _sub_progress(progress, 0, 0.6))
        words: list[RecognizedWord] = []
        for done, segment in enumerate(segments):
            _sub_progress(progress, 0.6, 0.9)("Transcribing", done / len(segments))
            aligned = alignment.align([segment], *aligner, samples, self.device)
            words += _timed_words(segment, aligned["word_segments"], hints.language)
        # With distorted speech, as over a radio, it can leave out the end of a segment or the whole of one.
        rest, rest_active = _remaining_sound(samples, active, words)
        missed = (
            super()._recognize(rest, rest_active, hints, _sub_progress(progress, 0.9, 1))
            if len(rest_active)
            else ()
        )
        return iter(heapq.merge(words, missed, key=lambda word: word.start))

    def _segments(self, samples: Samples, hints: DecodingHints, progress: Progress) -> list[Segment]:
        progress("Transcribing", 0)
        self._pipeline.options = replace(self._pipeline.options, hotwords=hints.prompt)
        result = self._pipeline.transcribe(
            samples,
            batch_size=GPU_BATCH if self.device == "cuda" else 1,
            language=hints.language,
            progress_callback=lambda percent: progress("Transcribing", percent / 100),
        )
        return [segment for segment in result["segments"] if _is_credible(segment)]

    def _aligner(self, language: str, progress: Progress) -> tuple[Any, Any]:
        if language not in self._aligners:
            name = ALIGNERS[language]
            progress(f"Loading {name}, which is downloaded on first use", None)
            try:
                self._aligners[language] = alignment.load_align_model(language, self.device, name)
            except (ValueError, OSError) as error:
                raise BenchsideError(
                    f"Could not load {name}, which times the words in “{language}”. "
                    "Check the network and the free disk space, and try again."
                ) from error
        return self._aligners[language]


def _is_credible(segment: Segment) -> bool:
    """WhisperX finds words in any clink. Plain Whisper, which checks for speech, gets the doubtful cases."""
    return bool(
        segment["text"].strip()
        and segment["end"] - segment["start"] >= MIN_SEGMENT_SECONDS
        and segment["avg_logprob"] >= MIN_LOG_PROBABILITY
    )


def _sub_progress(progress: Progress, start: float, end: float) -> Progress:
    return lambda message, fraction: progress(message, start + (fraction or 0) * (end - start))


def _timed_words(segment: Segment, aligned: list[dict[str, Any]], language: str) -> list[RecognizedWord]:
    """The segment's words. Where the aligner lost any, all share the segment's time evenly."""
    spaced = language not in alignment.LANGUAGES_WITHOUT_SPACES
    text = segment["text"]
    words = [f" {word}" for word in text.split()] if spaced else re.findall(r"\s*\S", text)
    if len(aligned) == len(words) and all("start" in each and "end" in each for each in aligned):
        times = [(each["start"], each["end"]) for each in aligned]
    else:
        times = list(pairwise(np.linspace(segment["start"], segment["end"], len(words) + 1)))
    return [
        RecognizedWord(word, float(start), float(end))
        for word, (start, end) in zip(words, times, strict=True)
    ]


def _remaining_sound(samples: Samples, active: Times, words: list[RecognizedWord]) -> tuple[Samples, Times]:
    """The sound with these words silenced, and the active times that are not close to any of them."""
    rest = samples.copy()
    for _, start, end in words:
        first, stop = max(start - MUTE_MARGIN_SECONDS, 0), end + MUTE_MARGIN_SECONDS
        rest[round(first * SAMPLE_RATE) : round(stop * SAMPLE_RATE)] = 0
        active = active[(active < start - ACTIVITY_MARGIN_SECONDS) | (active > end + ACTIVITY_MARGIN_SECONDS)]
    return rest, active
