"""Measures how far annotators' finished layers agree, for each recording and for a whole project."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from sqlalchemy import select
from sqlmodel import Session, col

from benchside.analysis.agreement import AgreementCounts, AgreementScores, Coverage, LabelRange
from benchside.annotation import stretches
from benchside.annotation.progress import LabellingProgress
from benchside.annotation.spans.edits import TextRange
from benchside.core.times import Period
from benchside.core.wording import counted
from benchside.db.tables import Account, Label, Line, Span
from benchside.projects.labels import INTERVIEW_SCHEME, scheme

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_SPAN_COLUMNS = ("layer", "labels", "quote", "start", "end", "suggested_by", *TextRange.model_fields)
STRETCH_NOTE = "Two annotators are compared only on the time that both were given."


@dataclass(frozen=True)
class RecordingAgreement:
    progress: LabellingProgress
    counts: AgreementCounts
    loose: int  # spans that were left out, since their words are not in the transcript
    takers: frozenset[str]  # the layers with a span that began as a suggestion

    @property
    def offered(self) -> list[Account]:
        """The annotators who had suggestions, whatever their assignments say now."""
        return [
            each.person
            for each in self.progress.compared
            if each.was_offered_suggestions or each.person.id in self.takers
        ]

    @property
    def shared_suggestions(self) -> bool:
        """Whether two who are compared with each other both had them."""
        had = [each.stretch for each in self.progress.compared if each.person in self.offered]
        return any(stretches.overlap(*pair) for pair in combinations(had, 2))


_cache: dict[str, RecordingAgreement] = {}  # by recording id; it holds counts only, and no text


class WordIndex:
    """Numbers the words of a transcript."""

    def __init__(self, lines: Iterable[tuple[str, str, float]]) -> None:
        self.count = 0
        self._lines: dict[str, tuple[int, str]] = {}
        self._starts: list[tuple[float, int]] = []
        for line_id, text, start in lines:
            self._starts.append((start, self.count))
            self._lines[line_id] = self.count, text
            self.count += count_words(text)

    def words_before(self, line_id: str, offset: int) -> int:
        earlier, text = self._lines[line_id]
        return earlier + count_words(text[:offset])

    def coverage(self, stretch: Period) -> Coverage:
        """The words of the lines that start within a stretch."""
        first, stop = (
            next((word for start, word in self._starts if start >= bound), self.count) for bound in stretch
        )
        return Coverage((first, stop), stretch)

    def __contains__(self, line_id: str) -> bool:
        return line_id in self._lines


def measure(db: Session, recordings: Sequence[LabellingProgress]) -> list[RecordingAgreement]:
    """Only layers that are marked done count: the rest of an unfinished one would pass for disagreement."""
    ready = [each for each in recordings if each.compared]
    cached = _cache.copy()
    keys = {recording_id: _cache_key(each.progress) for recording_id, each in cached.items()}
    outdated = [each for each in ready if keys.get(each.recording.id) != _cache_key(each)]
    cached.update((each.progress.recording.id, each) for each in _measure(db, outdated))
    _cache.update(cached)
    return [replace(cached[each.recording.id], progress=each) for each in ready]


def _cache_key(progress: LabellingProgress) -> tuple[int, list[tuple[str, Period | None]]]:
    return progress.recording.change_count, [(each.person.id, each.stretch) for each in progress.compared]


def _measure(db: Session, ready: Sequence[LabellingProgress]) -> list[RecordingAgreement]:
    ids = [each.recording.id for each in ready]
    lines, spans = defaultdict(list), defaultdict(list)
    texts = select(col(Line.recording_id), col(Line.id), col(Line.text), col(Line.start))
    texts = texts.where(col(Line.recording_id).in_(ids)).order_by(col(Line.position))
    for recording_id, line_id, text, start in db.connection().execute(texts):
        lines[recording_id].append((line_id, text, start))
    layered = select(col(Span.recording_id), *(getattr(Span, name) for name in _SPAN_COLUMNS)).where(
        col(Span.recording_id).in_(ids), col(Span.layer).is_not(None), col(Span.deleted_at).is_(None)
    )
    for recording_id, *span in db.connection().execute(layered):
        spans[recording_id].append(span)
    return [_compare(each, WordIndex(lines[each.recording.id]), spans[each.recording.id]) for each in ready]


def _compare(progress: LabellingProgress, words: WordIndex, spans: list[list[Any]]) -> RecordingAgreement:
    layers: dict[str, list[LabelRange]] = {each.person.id: [] for each in progress.compared}
    parts = {each.person.id: words.coverage(each.stretch) for each in progress.compared if each.stretch}
    loose, takers = 0, set()
    for layer, labels, quote, start, end, source, first, start_offset, last, end_offset in spans:
        if layer not in layers:
            continue
        if suggested := source is not None:
            takers.add(layer)
        if not quote:
            layers[layer] += [
                LabelRange(label, start, end, silent=True, suggested=suggested) for label in labels
            ]
        elif first in words and last in words:
            bounds = words.words_before(first, start_offset + 1) - 1, words.words_before(last, end_offset)
            layers[layer] += [LabelRange(label, *bounds, suggested=suggested) for label in labels]
        else:
            loose += 1
    return RecordingAgreement(
        progress, AgreementCounts.of(words.count, layers, parts), loose, frozenset(takers)
    )


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _WORD.findall(text))


@dataclass(frozen=True)
class AgreementReport:
    recordings: list[RecordingAgreement]
    names: list[str]  # of the annotators, in the order that sets rows against columns
    words: int
    overall: AgreementScores
    labels: list[tuple[Label, AgreementScores]]  # those that anyone used
    confusion: Counter[tuple[str | None, str | None]]

    @classmethod
    def of(cls, db: Session, project_id: str, recordings: Sequence[LabellingProgress]) -> "AgreementReport":
        measured, counts = measure(db, recordings), AgreementCounts()
        for each in measured:
            counts.add(each.counts)
        people = {one.person.login: one.person.name for each in measured for one in each.progress.compared}
        used = [label for label in (*scheme(db, project_id), *INTERVIEW_SCHEME) if counts.ranges[label.name]]
        return cls(
            recordings=measured,
            names=[people[login] for login in sorted(people)],
            words=counts.words.total(),
            overall=counts.overall(),
            labels=[(label, counts.of_label(label.name)) for label in used],
            confusion=counts.confusion(),
        )

    @property
    def has_stretches(self) -> bool:
        return any(one.stretch for each in self.recordings for one in each.progress.compared)

    @property
    def has_suggestions(self) -> bool:
        return any(each.offered for each in self.recordings)

    @property
    def shared_suggestions(self) -> int:
        """In how many recordings annotators who are compared both had suggestions."""
        return sum(each.shared_suggestions for each in self.recordings)

    @property
    def suggestions_note(self) -> str:
        return describe_suggestions(self.shared_suggestions, len(self.recordings), self.overall)


def describe_suggestions(shared: int, recordings: int, overall: AgreementScores) -> str:
    """What must be said beside the figures. It is empty if suggestions played no part."""
    began = f"Of the {counted(overall.spans, 'span')} compared, {overall.suggested:,} began as a suggestion."
    if shared:
        where = f"{shared:,} of {counted(recordings, 'recording')}"
        return f"Annotators shared suggestions in {where}, which inflates agreement. {began}"
    return f"No two annotators shared suggestions. {began}" if overall.suggested else ""
