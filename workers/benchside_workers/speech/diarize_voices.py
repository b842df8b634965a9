"""Sorts cells of speech into voices.

The instant that sounds most like a given one is usually the same person making the same sound at another
time. So linking each frame to the most similar ones gives a graph whose communities are the voices.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.hierarchy import fcluster, ward

from benchside_workers.speech.activity import Times
from benchside_workers.speech.diarize_features import Floats, Integers, VoiceFrames

LINKS_PER_FRAME = 3
# Frames this close are alike because they are one sound.
SAME_SOUND_SECONDS = 0.2
FRAMES_AT_ONCE = 256

BLURS_IN_SECONDS, BLUR_CELLS = (0.25, 0.45, 0.8), 8
MAX_ROUNDS = 4
SMOOTHING = 0.15
CHANGE_COST, PAUSE_SECONDS = 8.0, 0.1
# Halves of one voice share about 0.4 of their links, and two voices about 0.15.
MAX_SHARED_LINKS = 0.2
EPSILON = 1e-9


def link_cells(frames: VoiceFrames, known: VoiceFrames, shape: tuple[int, int]) -> sparse.csr_array:
    """For each cell of `frames`, how many of its frames sound most like each cell of `known`."""
    nearest = np.empty((len(frames), LINKS_PER_FRAME), np.intp)
    for first in range(0, len(frames), FRAMES_AT_ONCE):
        block = slice(first, first + FRAMES_AT_ONCE)
        similarity = frames.timbres[block] @ known.timbres.T
        same_sound = known.times.searchsorted(frames.times[block, None] + SAME_SOUND_SECONDS * np.r_[-1, 1])
        for row, (start, stop) in zip(similarity, same_sound, strict=True):
            row[start:stop] = -np.inf
        for rank in range(LINKS_PER_FRAME):
            nearest[block, rank] = similarity.argmax(axis=1)
            similarity[np.arange(len(similarity)), nearest[block, rank]] = -np.inf
    ends = frames.cells.repeat(LINKS_PER_FRAME), known.cells[nearest.ravel()]
    return sparse.csr_array((np.full(nearest.size, 1 / LINKS_PER_FRAME, np.float32), ends), shape)


def find_voices(links: sparse.csr_array, cells: Times, counts: range, report: Callable[[], None]) -> Integers:
    """Each cell's voice: as many voices as are clearly distinct, but a number within `counts`."""
    embeddings = [_embedding(links, cells, seconds, counts[-1] + 1) for seconds in BLURS_IN_SECONDS]
    for count in reversed(counts):
        report()
        attempts = [_refine(links, cells, guess) for guess in _initial_clusterings(embeddings, count)]
        voices = max(attempts, key=partial(_log_likelihood_gain, links))
        if count == counts[0] or _are_distinct(links, voices):
            break
    return voices


def score_cells(links: sparse.csr_array, voices: Integers, sizes: Floats) -> Floats:
    """How well each cell fits each voice, given the voices of the cells that it links to."""
    votes = links @ _one_hot(voices)
    # A talkative voice draws links by chance.
    shares = votes / (sizes + EPSILON)
    shares /= shares.sum(axis=1, keepdims=True) + EPSILON
    return np.asarray(np.log(shares + SMOOTHING) * votes.sum(axis=1, keepdims=True), np.float32)


def sizes_of(links: sparse.csr_array, voices: Integers) -> Floats:
    return np.bincount(voices, links.sum(axis=1)).astype(np.float32)


def best_path(scores: Floats, cells: Times) -> Integers:
    """The voice of each cell (Viterbi), where a change has a cost, which is halved at a pause."""
    pauses = np.r_[0, cells[1:, 0] - cells[:-1, 1]]
    costs = np.where(pauses > PAUSE_SECONDS, CHANGE_COST / 2, CHANGE_COST)
    totals = np.zeros(scores.shape[1])
    leaders, stays = np.empty(len(scores), np.intp), np.empty(scores.shape, bool)
    for cell, (score, cost) in enumerate(zip(scores, costs, strict=True)):
        leaders[cell] = totals.argmax()
        after_change = totals[leaders[cell]] - cost
        stays[cell] = totals >= after_change
        totals = np.maximum(totals, after_change) + score
    path = np.full(len(scores), totals.argmax())
    for cell in range(len(scores) - 1, 0, -1):
        path[cell - 1] = path[cell] if stays[cell, path[cell]] else leaders[cell]
    return path


def _embedding(links: sparse.csr_array, cells: Times, blur_seconds: float, dimensions: int) -> Floats:
    """The graph's spectral embedding, once each cell is blurred with its neighbours in time."""
    middles = cells.mean(axis=1)
    reach = min(BLUR_CELLS, len(cells) - 1)
    offsets = range(-reach, reach + 1)
    distances = (middles[abs(step) :] - middles[: len(cells) - abs(step)] for step in offsets)
    bands = [np.exp(-0.5 * np.square(distance / blur_seconds)) for distance in distances]
    gaussian = sparse.diags_array(bands, offsets=offsets, format="csr", dtype=np.float32)
    # Blurred neighbours are nearly the same, so every second one will do.
    blur = (gaussian / gaussian.sum(axis=0)).tocsr()[::2]
    affinity = (blur @ links @ blur.T).toarray()
    scale = 1 / np.sqrt(affinity.sum(axis=1) + 1e-3)
    largest = max(len(affinity) - dimensions, 0), len(affinity) - 1
    _, vectors = linalg.eigh(affinity * scale * scale[:, None], subset_by_index=largest)
    return np.asarray(vectors[:, ::-1], np.float32)


def _initial_clusterings(embeddings: list[Floats], count: int) -> Iterator[Integers]:
    """Several starting points, since the clearest split may only separate a laugh from all the rest."""
    for points in embeddings:
        yield _cluster(points[:, :count], count)
        if points.shape[1] > count:
            yield _cluster(points[:, [*range(count - 1), count]], count)


def _cluster(points: Floats, count: int) -> Integers:
    directions = points / (np.linalg.norm(points, axis=1, keepdims=True) + EPSILON)
    return np.asarray(fcluster(ward(directions), count, "maxclust") - 1, np.intp).repeat(2)


def _refine(links: sparse.csr_array, cells: Times, voices: Integers) -> Integers:
    """Move cells to the voice that they fit best, for as long as no voice dies out."""
    voices = voices[: len(cells)]
    for _ in range(MAX_ROUNDS):
        moved = best_path(score_cells(links, voices, sizes_of(links, voices)), cells)
        if np.array_equal(moved, voices) or len(np.unique(moved)) <= voices.max():
            break
        voices = moved
    return voices


def _log_likelihood_gain(links: sparse.csr_array, voices: Integers) -> float:
    """How much likelier these voices make the links than chance does, less the cost of their changes."""
    between = _links_between(links, voices)
    by_chance = np.outer(between.sum(axis=0), between.sum(axis=0)) / between.sum()
    gain = np.sum(between * np.log(between / (by_chance + EPSILON) + EPSILON))
    return float(gain - np.count_nonzero(np.diff(voices)) * CHANGE_COST / 2)


def _are_distinct(links: sparse.csr_array, voices: Integers) -> bool:
    between = _links_between(links, voices)
    within = np.sqrt(between.diagonal())
    apart = between < MAX_SHARED_LINKS * np.outer(within, within)
    return bool((apart | np.eye(len(apart), dtype=bool)).all())


def _links_between(links: sparse.csr_array, voices: Integers) -> Floats:
    members = _one_hot(voices)
    return np.asarray(members.T @ (links @ members), np.float32)


def _one_hot(voices: Integers) -> Floats:
    return np.eye(voices.max() + 1, dtype=np.float32)[voices]
