"""Checks that compare meaning: options that say the same, and items that repeat each other."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from benchside.analysis.checks import denies, describe, distinctive_text, option_name
from benchside.analysis.contrast import Similarities
from benchside.analysis.items import CHOICE_TASK, Question
from benchside.analysis.words import content_words, words
from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import Recording, Screening, ScreeningTest
from benchside.questions import excluded_items, findings, screening
from benchside.questions import service as questions
from benchside.recordings.locks import lock_recording
from benchside_workers.engine.progress import Progress
from benchside_workers.providers.sentences import SentenceModel, load_sentence_model


class Threshold(NamedTuple):
    """Cosine similarities: of two whole texts, and of the words in which they differ."""

    whole: float
    differing: float


# `benchmarks/meaning.py` shows what these catch.
TWIN, REPEAT = Threshold(0.55, 0.4), Threshold(0.65, 0.35)
NEAREST_COMPARED = 3
SWITCHED_OFF = "none"


class MeaningChecker:
    """A job goes on without the sentence model if it cannot be had, and `problem` then says why."""

    def __init__(self, progress: Progress) -> None:
        self._name, self.problem = get_settings().sentence_model, ""
        self._model: SentenceModel | None = None
        try:
            if self._name != SWITCHED_OFF:
                self._model = load_sentence_model(self._name, progress)
        except BenchsideError as error:
            self.problem = f"Meaning was not checked. {error}"

    def similarities(self, texts: Sequence[str]) -> Similarities:
        """Compare each text with each other. Without the model, this is the share of words in common."""
        if self._model:
            vectors = self._model.embed(texts)
            return vectors @ vectors.T
        bags = [set(content_words(text)) or {text} for text in texts]
        return np.array([[len(one & other) / len(one | other) for other in bags] for one in bags], np.float32)

    def mean_the_same(self, one: str, other: str, threshold: Threshold) -> bool:
        """Close rivals share most of their words, so the words in which they differ must be alike too."""
        if denies(one, other) or self.similarities([one, other])[0, 1] < threshold.whole:
            return False
        shared = set(words(one)) & set(words(other))
        rests = [" ".join(word for word in words(text) if word not in shared) for text in (one, other)]
        return not all(rests) or bool(self.similarities(rests)[0, 1] >= threshold.differing)

    def twins(self, options: Sequence[str]) -> tuple[int, int] | None:
        """Return the first two options that say the same."""
        pairs = combinations(range(len(options)), 2)
        return next(
            (pair for pair in pairs if self.mean_the_same(options[pair[0]], options[pair[1]], TWIN)), None
        )

    def check(self, recording_id: str) -> None:
        """Store the results for the recording's live items whose options are prose."""
        if self._model is None:
            return
        with transaction() as db:
            live = excluded_items.outside(db, questions.current(db, [recording_id], findings.LIVE_STATES))
            checked = screening.results_by(db, recording_id, self._name)
        live = [each for each in live if each.revision.distractors and each.item.task == CHOICE_TASK]
        prose = {each.revision.id: findings.to_question(*each) for each in live}
        prose = {id_: each for id_, each in prose.items() if not each.periods}
        unchecked = {id_: each for id_, each in prose.items() if (id_, ScreeningTest.TWINS) not in checked}
        if not unchecked:
            return
        results = [*self._twin_results(unchecked), *self._repeat_results(prose)]
        with transaction() as db:
            lock_recording(db, recording := fetch(db, Recording, recording_id))
            screening.record(db, results)
            findings.recheck(db, recording)

    def _twin_results(self, by_revision: dict[str, Question]) -> Iterator[Screening]:
        for revision_id, question in by_revision.items():
            pair = self.twins(question.options)
            message = (
                pair and f"{option_name(pair[0])} and {option_name(pair[1]).lower()} mean nearly the same."
            )
            yield self._result(revision_id, ScreeningTest.TWINS, message or "")

    def _repeat_results(self, by_revision: dict[str, Question]) -> Iterator[Screening]:
        items = list(by_revision.values())
        texts = [distinctive_text(each) for each in items]
        similar = self.similarities(texts)
        for index, (revision_id, question) in enumerate(by_revision.items()):
            earlier = np.flatnonzero(similar[index, :index] >= REPEAT.whole)
            nearest = sorted(earlier, key=lambda at: -similar[index, at])[:NEAREST_COMPARED]
            alike = (items[at] for at in nearest if self.mean_the_same(texts[index], texts[at], REPEAT))
            original = next((each for each in alike if each.group == question.group), None)
            message = f"It means nearly the same as “{describe(original)}”" if original else ""
            yield self._result(revision_id, ScreeningTest.REPEAT, message)

    def _result(self, revision_id: str, test: ScreeningTest, fault: str) -> Screening:
        return Screening(
            revision_id=revision_id, test=test, model=self._name, failed=bool(fault), message=fault
        )
