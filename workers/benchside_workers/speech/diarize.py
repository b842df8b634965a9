"""The built-in diarizer: who speaks when, with no token and no count of speakers.

The sound is read a few minutes at a time, and only a summary of each segment of speech is kept.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.formats.rttm import Turn
from benchside_workers.engine.progress import Progress
from benchside_workers.speech.activity import Times
from benchside_workers.speech.audio import duration, read
from benchside_workers.speech.diarize_features import Timbres
from benchside_workers.speech.diarize_segments import Integers, Segmenter, Segments
from benchside_workers.speech.diarize_voices import find_voices

MAX_READ_SECONDS = 180
MAX_PAUSE_IN_TURN = 0.3
UNHEARD_WORD_GAP_SECONDS = 1.0


def diarize(
    audio: Path,
    speech: Sequence[tuple[float, float]],
    *,
    least: int | None,
    most: int | None,
    progress: Progress,
) -> list[Turn]:
    """The turns, which may overlap. Speakers are numbered as they first speak.

    `speech` holds the times of the words. Those in which the model hears nobody go to the nearest voice.
    """
    words = np.clip(np.reshape(speech, (-1, 2)), 0, duration(audio))
    words = words[words[:, 0] < words[:, 1]]
    if most == 1 or not len(words):
        return _turns([words])
    segments, timbres = _analyse(audio, progress)
    if not len(segments):
        return _turns([words])
    return _turns(_times_by_voice(segments, find_voices(segments, timbres, least or 1, most), words))


def _analyse(audio: Path, progress: Progress) -> tuple[Segments, Timbres]:
    segmenter, length = _load_segmenter(progress), duration(audio)
    segments, timbres = [], []
    for start, end in pairwise(np.linspace(0, length, math.ceil(length / MAX_READ_SECONDS) + 1)):
        progress("Telling the speakers apart", start / length)
        samples = read(audio, start, end)
        segments.append(segmenter.segment(samples, start))
        timbres.append(Timbres.measure(samples, segments[-1].times - start))
    progress("Telling the speakers apart", 1)
    return Segments.join(segments), Timbres.join(timbres)


def _load_segmenter(progress: Progress) -> Segmenter:
    try:
        return Segmenter(get_settings().segmentation_model, progress)
    except BenchsideError as error:
        raise BenchsideError(
            f"The transcript is kept, but has no speakers yet. {error} Retrying only finds the speakers. "
            "Without a network, set BENCHSIDE_SEGMENTATION_MODEL to a folder that holds the model."
        ) from error


def _times_by_voice(segments: Segments, voices: Integers, words: Times) -> list[Times]:
    """Each voice's segments, with the overlaps and the unheard words that are nearest to them."""
    own = [segments.times[voices == voice] for voice in range(voices.max() + 1)]
    unheard = words[_gaps(words, segments.times) > UNHEARD_WORD_GAP_SECONDS]
    overlap_ranks, word_ranks = (
        np.argsort(np.argsort([_gaps(stretches, times) for times in own], axis=0), axis=0)
        for stretches in (segments.overlaps, unheard)
    )
    return [
        np.concatenate([times, segments.overlaps[overlap_ranks[voice] < 2], unheard[word_ranks[voice] == 0]])
        for voice, times in enumerate(own)
    ]


def _gaps(stretches: Times, others: Times) -> Times:
    """The seconds from each stretch to the nearest of `others`, which are in order and apart."""
    following = others[:, 0].searchsorted(stretches[:, 0])
    after = np.r_[others[:, 0], np.inf][following] - stretches[:, 1]
    before = stretches[:, 0] - np.r_[-np.inf, others[:, 1]][following]
    return np.asarray(np.minimum(before, after).clip(0))


def _turns(times_by_voice: list[Times]) -> list[Turn]:
    turns: list[Turn] = []
    for number, times in enumerate(sorted(sorted(times.round(3).tolist()) for times in times_by_voice)):
        speaker = f"SPEAKER_{number:02}"
        for start, end in times:
            if turns and turns[-1].speaker == speaker and start - turns[-1].end < MAX_PAUSE_IN_TURN:
                turns[-1] = turns[-1]._replace(end=max(end, turns[-1].end))
            else:
                turns.append(Turn(start, end, speaker))
    return sorted(turns)
