"""The built-in diarizer: who speaks when, told from the recording alone, with no trained model.

Words are cut into cells of about a fifth of a second. The voices are found in a sample of the cells, whose
size is fixed so that memory is too, and every other cell goes to the voice in the sample that it sounds like.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchside.formats.rttm import Turn
from benchside_workers.engine.progress import Progress
from benchside_workers.speech.activity import Times
from benchside_workers.speech.audio import duration
from benchside_workers.speech.diarize_features import Integers, TimbreNormalizer, measure_frames
from benchside_workers.speech.diarize_voices import best_path, find_voices, link_cells, score_cells, sizes_of

CELL_SECONDS = 0.2
SAMPLE_CELLS, CELLS_PER_RUN = 2000, 20
CELLS_AT_ONCE = 300
MIN_CELLS, MIN_FRAMES = 6, 50
DEFAULT_MAX_SPEAKERS = 6
MAX_PAUSE_IN_TURN = 0.5


def diarize(
    audio: Path,
    speech: Sequence[tuple[float, float]],
    *,
    least: int | None,
    most: int | None,
    progress: Progress,
) -> list[Turn]:
    """The turns within `speech`, the times of the words. Speakers are numbered as they first speak."""

    def report(fraction: float) -> None:
        progress("Telling the speakers apart", fraction)

    report(0)
    cells = _cells(speech, duration(audio))
    fewest = least or 1
    counts = range(fewest, max(most or DEFAULT_MAX_SPEAKERS, fewest) + 1)
    if counts[-1] == 1 or len(cells) < MIN_CELLS:
        voices = np.zeros(len(cells), np.intp)
    else:
        voices = _assign_voices(audio, cells, counts, report)
    report(1)
    return _turns(cells, voices)


def _cells(speech: Sequence[tuple[float, float]], length: float) -> Times:
    """Each row is the start and end of a cell. They are in order, apart, and within the sound."""
    edges: list[tuple[float, float]] = []
    reached = 0.0
    for word_start, word_end in sorted(speech):
        start, end = max(word_start, reached), min(word_end, length)
        if start < end:
            parts = max(round((end - start) / CELL_SECONDS), 1)
            edges.extend(pairwise(np.linspace(start, end, parts + 1).tolist()))
            reached = end
    return np.reshape(edges, (-1, 2))


def _assign_voices(audio: Path, cells: Times, counts: range, report: Callable[[float], None]) -> Integers:
    sampled = _sample_mask(len(cells))
    sample, rest = cells[sampled], np.flatnonzero(~sampled)
    frames = measure_frames(audio, sample)
    if len(frames) < MIN_FRAMES:
        return np.zeros(len(cells), np.intp)
    report(0.05)
    normalizer = TimbreNormalizer.of(frames)
    known = normalizer.apply(frames)
    links = link_cells(known, known, (len(sample), len(sample)))
    links = (links + links.T) / 2
    voices = find_voices(links, sample, counts, lambda: report(0.1))
    if not len(rest):
        return voices
    if not voices.any():
        return np.zeros(len(cells), np.intp)

    sizes = sizes_of(links, voices)
    scores = np.empty((len(cells), len(sizes)), np.float32)
    scores[sampled] = score_cells(links, voices, sizes)
    for first in range(0, len(rest), CELLS_AT_ONCE):
        report(0.2 + 0.8 * first / len(rest))
        batch = rest[first : first + CELLS_AT_ONCE]
        frames = normalizer.apply(measure_frames(audio, cells[batch]))
        links = link_cells(frames, known, (len(batch), len(sample)))
        scores[batch] = score_cells(links, voices, sizes)
    return best_path(scores, cells)


def _sample_mask(count: int) -> NDArray[np.bool_]:
    """Which cells make the sample: runs of a few seconds, spread evenly, or all where they are few."""
    return np.arange(count) % max(count * CELLS_PER_RUN / SAMPLE_CELLS, CELLS_PER_RUN) < CELLS_PER_RUN


def _turns(cells: Times, voices: Integers) -> list[Turn]:
    names = {voice: f"SPEAKER_{number:02}" for number, voice in enumerate(dict.fromkeys(voices))}
    turns: list[Turn] = []
    for (start, end), voice in zip(cells.round(3).tolist(), voices, strict=True):
        if turns and turns[-1].speaker == names[voice] and start - turns[-1].end < MAX_PAUSE_IN_TURN:
            turns[-1] = turns[-1]._replace(end=end)
        else:
            turns.append(Turn(start, end, names[voice]))
    return turns
