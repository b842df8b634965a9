"""A logistic regression over a project's labels, which starts from their guidelines.

Its classes are the labels and, last, no label. `benchmarks/suggestions.py` measures it.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchside.analysis.words import words
from benchside.prompts.suggestions import LabelGuide
from benchside_workers.suggesting.wording import kinds_of_wording

Matrix = NDArray[np.float64]
Embed = Callable[[Sequence[str]], NDArray[np.float32]]


class Weights(NamedTuple):
    """What counts towards a label before there is any example, fitted to the benchmark's tuning data."""

    wording: float = 1.2
    meaning: float = 5.0
    length: float = 2.3
    small_talk: float = -10.0
    asking: float = -3.0
    surroundings: float = -0.5  # Where every line says something, people label only the best.
    bias: float = -1.7


WEIGHTS = Weights()
NEAR_MISS_WEIGHT = 0.25
UNRELATED_SIMILARITY = 0.15
PENALTY = 4.0  # on moving away from the guidelines
EMBEDDING_SCALE = 2.0
LONG_LINE_WORDS, USUAL_LINE_WORDS = 25, 10
_SMALL_TALK = (
    *("Okay.", "Thank you.", "Yes, that's right.", "Sorry, what was that?", "Hello everyone."),
    *("Got it.", "Can you hear me?", "Good job.", "One second.", "Here you go."),
)
_QUOTED = re.compile(r"[“\"](.+?)[”\"]")


class Described(NamedTuple):
    """Some texts, a row to each."""

    starting_logits: Matrix
    features: Matrix

    def rows(self, chosen: NDArray[np.bool_]) -> "Described":
        return Described(self.starting_logits[chosen], self.features[chosen])


class Classifier:
    def __init__(self, guides: Sequence[LabelGuide], embed: Embed) -> None:
        self._names = [guide.name for guide in guides]
        self.gives_questions = np.array([guide.gives_questions for guide in guides])
        self._small_talk = embed(_SMALL_TALK)
        meanings = np.array([_meaning(guide, embed) for guide in guides])
        self._meanings = _unit(meanings - meanings.mean(axis=0) if len(guides) > 1 else meanings)
        # A kind of wording counts for a label as far as its examples use it more than the others' do.
        usage = np.array(
            [kinds_of_wording(each.examples or [each.definition]).mean(axis=0) for each in guides]
        )
        self._wording = (usage / np.maximum(usage.max(axis=0), 1e-9)) ** 2
        # Each label has weights of its own, and shares others with its kind and with all labels.
        shared = np.vstack([np.eye(len(guides)), self.gives_questions, np.ones(len(guides))])
        self._sharing = np.pad(shared, ((0, 0), (0, 1)))

    def describe(self, texts: Sequence[str], vectors: NDArray[np.float32]) -> Described:
        """What the texts have in common is the topic of the work, which says nothing of a label."""
        centred, wording = _unit(vectors - vectors.mean(axis=0, dtype=float)), kinds_of_wording(texts)
        counts = np.array([min(len(words(text)), LONG_LINE_WORDS) for text in texts])
        length = np.log((counts + 1) / (USUAL_LINE_WORDS + 1))
        asking = np.array([text.rstrip().endswith(("?", "？")) for text in texts])
        small_talk = np.maximum((vectors @ self._small_talk.T).max(axis=1) - UNRELATED_SIMILARITY, 0)
        for_any = WEIGHTS.length * length + WEIGHTS.small_talk * small_talk + WEIGHTS.asking * asking
        for_any += WEIGHTS.surroundings * for_any.mean()
        logits = (
            WEIGHTS.wording * self._worded_like(wording)
            + WEIGHTS.meaning * centred @ self._meanings.T
            + (for_any + WEIGHTS.bias - np.log(len(self._names)))[:, None]
        )
        features = np.column_stack([EMBEDDING_SCALE * centred, wording, length, asking, np.ones(len(texts))])
        return Described(np.pad(logits, ((0, 0), (0, 1))), features)

    def probabilities(self, lines: Described, examples: Described, labels: Sequence[Sequence[str]]) -> Matrix:
        """Learn the examples' labels, and return each line's probability of each class."""
        learnt = self._fit(examples, np.array([self._target(each) for each in labels])) if labels else None
        change = 0 if learnt is None else lines.features @ learnt @ self._sharing
        return np.asarray(softmax(lines.starting_logits + change, axis=1))

    def _worded_like(self, wording: Matrix) -> Matrix:
        """A label gets its strongest kind of wording, and its share of every kind, which settles ties."""
        strongest = (wording[:, None, :] * self._wording).max(axis=2)
        shares = self._wording / np.maximum(self._wording.sum(axis=0), 1e-9)
        return np.asarray(strongest + wording @ shares.T)

    def _target(self, labels: Sequence[str]) -> Matrix:
        """Of several labels, those that give questions are the ones to suggest."""
        has = np.array([name in labels for name in self._names])
        wanted = has & self.gives_questions if (has & self.gives_questions).any() else has
        return np.asarray(np.append(wanted, not wanted.any()) / max(int(wanted.sum()), 1))

    def _fit(self, examples: Described, targets: Matrix) -> Matrix:
        shape = examples.features.shape[1], len(self._sharing)

        def loss(flat: Matrix) -> tuple[float, Matrix]:
            logits = examples.starting_logits + examples.features @ (flat.reshape(shape) @ self._sharing)
            logs = log_softmax(logits, axis=1)
            gradient = examples.features.T @ (np.exp(logs) - targets) @ self._sharing.T
            return PENALTY * flat @ flat / 2 - (targets * logs).sum(), gradient.ravel() + PENALTY * flat

        return minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x.reshape(shape)


def _meaning(guide: LabelGuide, embed: Embed) -> Matrix:
    """A near miss is a quoted remark with the reason why not, and only the remark is compared."""
    told = f"{guide.name.replace('_', ' ').capitalize()}: {guide.definition}. {guide.description}"
    meaning: Matrix = embed([told, *guide.examples]).mean(axis=0, dtype=float)
    if misses := [quoted[1] if (quoted := _QUOTED.search(each)) else each for each in guide.near_misses]:
        meaning -= NEAR_MISS_WEIGHT * embed(misses).mean(axis=0)
    return meaning


def _unit(vectors: Matrix) -> Matrix:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
