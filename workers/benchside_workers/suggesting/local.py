"""Suggesting spans on this machine, a line at a time."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from benchside.annotation.suggestions.examples import Example
from benchside.annotation.suggestions.store import Proposal
from benchside.formats.lines import TranscriptLine
from benchside.prompts.suggestions import LabelGuide
from benchside_workers.engine.progress import Progress
from benchside_workers.suggesting.classifier import Classifier, Embed, Matrix

# The least probability at which a line is suggested. Missing a question costs more than a dismissal.
THRESHOLD = 0.3
MAX_EXAMPLES = 2000
BLOCK_SECONDS, FOLDS = 300, 4
_EMBEDDED_AT_ONCE = 128


def no_embedding(texts: Sequence[str]) -> NDArray[np.float32]:
    """Without a sentence model, only the wording and the length of a line count."""
    return np.zeros((len(texts), 1), np.float32)


def sample(examples: Sequence[Example]) -> list[Example]:
    """An even sample, so that the step takes no longer as a study grows."""
    chosen = np.linspace(0, len(examples) - 1, min(len(examples), MAX_EXAMPLES), dtype=int)
    return [examples[index] for index in chosen]


def probabilities(
    recording_id: str,
    lines: Sequence[TranscriptLine],
    guides: Sequence[LabelGuide],
    examples: Sequence[Example],
    embed: Embed,
    progress: Progress,
) -> Matrix:
    """A row for each line, with a column for each label.

    No line is scored by a model that learnt from its own block of the recording. Otherwise suggestions would
    repeat the agreed spans to blind annotators, and give away a practice round.
    """
    texts = [*(line.text for line in lines), *(each.labelled.text for each in examples)]
    classifier = Classifier(guides, embed)
    described = classifier.describe(texts, _embedded(texts, embed, progress))
    is_line = np.arange(len(texts)) < len(lines)
    of_lines, of_examples = described.rows(is_line), described.rows(~is_line)
    own = np.array([each.recording_id == recording_id for each in examples], bool)
    line_blocks = np.array([line.start // BLOCK_SECONDS for line in lines])
    example_blocks = np.array([each.start // BLOCK_SECONDS for each in examples])
    # Blocks that have examples share a few models between them, and all other blocks share one.
    folds = np.where(np.isin(line_blocks, example_blocks[own]), line_blocks % FOLDS, FOLDS)
    found = np.zeros((len(lines), len(guides)))
    for fold in np.unique(folds):
        progress("Scoring the lines", None)
        allowed = ~own | (example_blocks % FOLDS != fold)
        labels = [each.labelled.labels for each in compress(examples, allowed)]
        scored = classifier.probabilities(of_lines.rows(folds == fold), of_examples.rows(allowed), labels)
        found[folds == fold] = scored[:, :-1]
    return found


def proposal(line: TranscriptLine, guides: Sequence[LabelGuide], chances: Matrix) -> Proposal | None:
    """Its score is the probability of any label that gives questions or, failing that, of its own label."""
    gives_questions = np.array([guide.gives_questions for guide in guides])
    if (score := chances[gives_questions].sum()) >= THRESHOLD:
        best = np.argmax(chances * gives_questions)
    else:
        best, score = np.argmax(chances), chances.max()
    if score < THRESHOLD:
        return None
    return Proposal(line.start, line.end, line.text, [guides[int(best)].name], round(float(score), 3))


def _embedded(texts: Sequence[str], embed: Embed, progress: Progress) -> NDArray[np.float32]:
    """Texts of like length go together, since a batch is padded to its longest."""
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    vectors: dict[str, NDArray[np.float32]] = {}
    for first in range(0, len(distinct), _EMBEDDED_AT_ONCE):
        progress("Reading the transcript", first / len(distinct))
        part = distinct[first : first + _EMBEDDED_AT_ONCE]
        vectors |= dict(zip(part, embed(part), strict=True))
    return np.array([vectors[text] for text in texts])
