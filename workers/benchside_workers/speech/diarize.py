"""The built-in diarizer: who speaks when, told from the sound of the voices alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from benchside.formats.rttm import Turn
from benchside_workers.progress import Progress
from benchside_workers.speech.audio import read
from benchside_workers.speech.diarize_features import measure

PAUSE_SECONDS, PIECE_SECONDS = 0.3, 2.0
MOST_PIECES = 1000


def diarize(
    audio: Path,
    speech: Sequence[tuple[float, float]],
    *,
    least: int | None,
    most: int | None,
    progress: Progress,
) -> list[Turn]:
    """The turns within `speech`, the times of the words. Speakers are numbered as they first speak."""
    pieces, timbres = [], []
    for start, end in _pieces(speech):
        progress("Telling the speakers apart", min(start / max(speech[-1][1], 1), 1))
        features, loudness = measure(read(audio, start, end))
        if len(features):
            pieces.append((start, end))
            timbres.append(features[loudness >= np.median(loudness)].mean(axis=0))
    if len(pieces) < 2:
        return [Turn(*piece, "SPEAKER_00") for piece in pieces]
    points = np.array(timbres) / (np.std(timbres, axis=0) + 1e-6)
    sample = points[:: len(points) // MOST_PIECES + 1]
    groups = fcluster(ward(sample), least or min(most or 1, 1), "maxclust")
    centres = np.array([sample[groups == group].mean(axis=0) for group in np.unique(groups)])
    voices = np.square(points[:, None] - centres).sum(axis=2).argmin(axis=1).tolist()
    names = {voice: f"SPEAKER_{number:02}" for number, voice in enumerate(dict.fromkeys(voices))}
    return [Turn(*piece, names[voice]) for piece, voice in zip(pieces, voices, strict=True)]


def _pieces(speech: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    pieces: list[tuple[float, float]] = []
    for start, end in sorted(speech):
        if pieces and start - pieces[-1][1] < PAUSE_SECONDS and end - pieces[-1][0] < PIECE_SECONDS:
            pieces[-1] = pieces[-1][0], max(end, pieces[-1][1])
        else:
            pieces.append((start, end))
    return pieces
