"""Sorts segments of speech into voices.

Timbre knows a voice again anywhere in a recording, but also changes when somebody shouts or laughs. The
segmentation model is seldom misled by that, but compares only segments that are near each other. So the
segments are sorted into too many voices, which are merged until timbre and model both tell them apart.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import cdist
from scipy.special import softmax

from benchside_workers.speech.diarize_features import CEPSTRA, Timbres
from benchside_workers.speech.diarize_segments import SEGMENT_FRAMES, Floats, Integers, Segments

Matrix = NDArray[np.float64]

INITIAL_VOICES, SEGMENTS_PER_INITIAL_VOICE, SAMPLE_SEGMENTS = 12, 4, 1500
ROUNDS = 10
# The model often takes two people for one, and seldom one for two.
SAME_WEIGHT, DIFFERENT_WEIGHT = 0.2, 2.7
TIMBRE_SPREAD = 2.0

# What is assumed of a voice, or of a pair, until it has been heard for long enough.
MEAN_PRIOR_FRAMES, COVARIANCE_PRIOR_FRAMES, DISTANCE_PRIOR_FRAMES = 5, 200, 400
PRIOR_DIFFERENT, PRIOR_EVIDENCE = 0.15, 10
# Lets a great difference in timbre part two voices that the model takes for one.
MIN_DIFFERENT = 0.02

MIN_SEPARATION, MIN_SEPARATION_IN_DIALOGUE = 0.4, 0.18
MIN_DIALOGUE_FRAMES = 150
EPSILON = 1e-6


def find_voices(segments: Segments, timbres: Timbres, least: int, most: int | None) -> Integers:
    """Each segment's voice, numbered from 0: as many voices as are distinct, within the bounds."""
    if len(segments) <= least:
        return np.arange(len(segments))
    clustering = _Clustering(segments, timbres, least)
    initial = min(max(INITIAL_VOICES, most or 0), len(segments) // SEGMENTS_PER_INITIAL_VOICE)
    voices = clustering.initial(min(max(initial, 2 * least), len(segments)))
    while (count := voices.max() + 1) > least:
        merged, distinct = clustering.merge_closest(voices)
        if distinct and count <= (most or count):
            break
        voices = merged
    return voices


class _Clustering:
    def __init__(self, segments: Segments, timbres: Timbres, least: int) -> None:
        self._segments, self._timbres, self._least = segments, timbres, least
        self._evidence = segments.same + segments.different
        self._attraction = (
            SAME_WEIGHT * segments.same - DIFFERENT_WEIGHT * segments.different + _continuity(segments)
        )
        # What varies within a segment is what is said, so it should count for little between segments.
        within = timbres.scatters.sum(axis=0, dtype=np.float64) / timbres.frames.sum()
        self._within = 0.9 * within + np.diag(0.1 * within.diagonal() + EPSILON)
        centred = timbres.means - np.average(timbres.means, axis=0, weights=timbres.frames)
        self._points = linalg.solve_triangular(np.linalg.cholesky(self._within), centred.T, lower=True).T

    def initial(self, count: int) -> Integers:
        """Ward's clusters of an even sample, each segment blended with those that the model likens to it."""
        same, directions = self._segments.same, _unit(self._points)
        lengths = self._timbres.frames[:, None] / SEGMENT_FRAMES
        blended = _unit(directions * lengths + same @ directions / (same.sum(axis=1)[:, None] + 1))
        sample = np.linspace(0, len(blended) - 1, min(len(blended), SAMPLE_SEGMENTS), dtype=np.intp)
        members = np.zeros((len(blended), count))
        members[sample, cut_tree(ward(blended[sample]), [count]).ravel()] = 1
        return self._refine(members)

    def merge_closest(self, voices: Integers) -> tuple[Integers, bool]:
        """The voices with the closest two merged, and whether those two were distinct."""
        members, distances = _one_hot(voices), self._distances(voices)
        different = members.T @ (self._segments.different @ members)
        evidence = members.T @ (self._evidence @ members)
        separations = {
            pair: _separation(different[pair], evidence[pair], distances[pair]) for pair in distances
        }
        kept, dropped = pair = min(separations, key=separations.__getitem__)
        members[:, kept] += members[:, dropped]
        merged = self._refine(np.delete(members, dropped, axis=1))
        # Stray segments of a third person also set a voice apart, so only what stayed merged is judged.
        remaining = _separation(
            _sum_joined(self._segments.different, voices, merged),
            _sum_joined(self._evidence, voices, merged),
            distances[pair],
        )
        needed = MIN_SEPARATION_IN_DIALOGUE if self._is_dialogue(voices, evidence) else MIN_SEPARATION
        return merged, min(separations[pair], remaining) > needed

    def _is_dialogue(self, voices: Integers, evidence: Matrix) -> bool:
        """Whether two voices keep taking turns, which one person in two rooms or two moods does not."""
        sizes = np.bincount(voices, self._timbres.frames)
        if len(sizes) != 2 or sizes.min() < MIN_DIALOGUE_FRAMES:
            return False
        return bool(evidence[0, 1] > 2 * evidence.diagonal().min())

    def _refine(self, members: Matrix) -> Integers:
        """Move segments to the voices that they fit (mean-field updates), unless too few voices are left."""
        beliefs = members
        for _ in range(ROUNDS):
            beliefs = (beliefs + softmax(self._fit(beliefs) + self._attraction @ beliefs, axis=1)) / 2
        voices = beliefs.argmax(axis=1)
        if len(np.unique(voices)) < self._least:
            voices = np.where(members.any(axis=1), members.argmax(axis=1), voices)
        return np.unique(voices, return_inverse=True)[1]

    def _fit(self, beliefs: Matrix) -> Matrix:
        """How well each segment's timbre fits each voice, with heavy tails, so that no laugh decides."""
        frames = self._timbres.frames[:, None]
        weights = beliefs * frames
        sizes = weights.sum(axis=0) + MEAN_PRIOR_FRAMES
        distances = cdist(self._points, weights.T @ self._points / sizes[:, None], "sqeuclidean")
        # This takes the segment out of the voice's mean, or else every outlier would keep a voice to itself.
        distances *= np.square(sizes / (sizes - weights))
        return np.asarray(-CEPSTRA / 2 * np.log(distances + TIMBRE_SPREAD) * np.sqrt(frames / SEGMENT_FRAMES))

    def _distances(self, voices: Integers) -> dict[tuple[int, int], float]:
        """Each pair's squared Mahalanobis distance, lessened for short voices, which differ by chance."""
        sizes = np.bincount(voices, self._timbres.frames)
        means, covariances = zip(
            *(self._gaussian(voices == voice) for voice in range(len(sizes))), strict=True
        )
        distances = {}
        for first, second in combinations(range(len(sizes)), 2):
            apart = means[first] - means[second]
            distance = apart @ np.linalg.solve((covariances[first] + covariances[second]) / 2, apart)
            chance = DISTANCE_PRIOR_FRAMES * (1 / sizes[first] + 1 / sizes[second])
            distances[first, second] = float(distance / (1 + chance))
        return distances

    def _gaussian(self, chosen: NDArray[np.bool_]) -> tuple[Floats, Matrix]:
        frames, means = self._timbres.frames[chosen], self._timbres.means[chosen]
        mean = np.average(means, axis=0, weights=frames)
        scatter = self._timbres.scatters.sum(axis=0, where=chosen[:, None, None])
        scatter = (
            scatter + (means - mean).T * frames @ (means - mean) + COVARIANCE_PRIOR_FRAMES * self._within
        )
        return mean, scatter / (frames.sum() + COVARIANCE_PRIOR_FRAMES)


def _separation(different: float, evidence: float, distance: float) -> float:
    """How often the model tells two voices apart, times how far apart their timbres are."""
    share = (different + PRIOR_DIFFERENT * PRIOR_EVIDENCE) / (evidence + PRIOR_EVIDENCE)
    return (share + MIN_DIFFERENT) * distance


def _sum_joined(pairs: sparse.csr_array, before: Integers, after: Integers) -> float:
    """The sum over the pairs of segments that had two voices before and have one after."""
    entries = sparse.triu(pairs, format="coo")
    first, second = entries.coords
    return float(entries.data[(before[first] != before[second]) & (after[first] == after[second])].sum())


def _continuity(segments: Segments) -> sparse.csr_array:
    """For segments with no pause between them, the probability that they are one voice."""
    same, different = segments.same.diagonal(1), segments.different.diagonal(1)
    touching = segments.times[1:, 0] <= segments.times[:-1, 1]
    return sparse.diags_array(
        [touching * same / (same + different + EPSILON)] * 2, offsets=(-1, 1), format="csr"
    )


def _unit(points: Matrix) -> Matrix:
    return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + EPSILON))


def _one_hot(voices: Integers) -> Matrix:
    return np.eye(voices.max() + 1)[voices]
