"""The tasks that run in a `ModelProcess`. Only that process imports the models, or WhisperX if present."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from benchside.annotation.transcripts.options import Device, TranscribeOptions
from benchside.formats.rttm import Turn
from benchside_workers.engine.progress import Progress
from benchside_workers.speech.chunks import AudioChunk, ChunkTranscript

if TYPE_CHECKING:
    from benchside_workers.speech.whisper import Whisper

_loaded: dict[tuple[str, Device], "Whisper"] = {}


@cache
def has_whisperx() -> bool:
    return find_spec("whisperx") is not None


def transcribe(options: TranscribeOptions, chunk: AudioChunk, progress: Progress) -> ChunkTranscript:
    key = options.model, options.device
    if key not in _loaded:
        progress("Loading the speech model", None)
        if has_whisperx():
            from benchside_workers.speech.whisperx.transcriber import WhisperX

            _loaded[key] = WhisperX(*key, progress)
        else:
            from benchside_workers.speech.whisper import Whisper

            _loaded[key] = Whisper(*key, progress)
    return _loaded[key].transcribe(chunk, progress)


def find_turns(
    options: TranscribeOptions, audio: Path, speech: Sequence[tuple[float, float]], progress: Progress
) -> list[Turn]:
    """Who speaks when. `speech` holds the times of the transcript's words."""
    progress("Finding the speakers", None)
    least, most = options.min_speakers, options.max_speakers
    if has_whisperx() and most != 1:
        from benchside_workers.speech.whisperx import pyannote

        return pyannote.diarize(audio, options.device, least=least, most=most, progress=progress)
    from benchside_workers.speech.diarize import diarize

    return diarize(audio, speech, least=least, most=most, progress=progress)
