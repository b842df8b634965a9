"""Measures how far annotators' finished layers agree, for each recording and for a whole project."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select
from sqlmodel import Session, col

from benchside.analysis.agreement import AgreementCounts, AgreementScores, LabelRange
from benchside.annotation.progress import LabellingProgress
from benchside.annotation.spans.edits import TextRange
from benchside.db.tables import Label, Line, Span
from benchside.projects.labels import INTERVIEW_SCHEME, scheme

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_SPAN_COLUMNS = ("layer", "labels", "quote", "start", "end", *TextRange.model_fields)


@dataclass(frozen=True)
class RecordingAgreement:
    progress: LabellingProgress
    counts: AgreementCounts
    loose: int  # spans that were left out, since their words are not in the transcript


_cache: dict[str, RecordingAgreement] = {}  # by recording id; it holds counts only, and no text


class WordIndex:
    """Numbers the words of a transcript."""

    def __init__(self, lines: Iterable[tuple[str, str]]) -> None:
        self.count = 0
        self._lines: dict[str, tuple[int, str]] = {}
        for line_id, text in lines:
            self._lines[line_id] = self.count, text
            self.count += count_words(text)

    def words_before(self, line_id: str, offset: int) -> int:
        earlier, text = self._lines[line_id]
        return earlier + count_words(text[:offset])

    def __contains__(self, line_id: str) -> bool:
        return line_id in self._lines


def measure(db: Session, recordings: Sequence[LabellingProgress]) -> list[RecordingAgreement]:
    """Only layers that are marked done count: the rest of an unfinished one would pass for disagreement."""
    ready = [each for each in recordings if len(each.finished) > 1]
    cached = _cache.copy()
    keys = {recording_id: _cache_key(each.progress) for recording_id, each in cached.items()}
    outdated = [each for each in ready if keys.get(each.recording.id) != _cache_key(each)]
    cached.update((each.progress.recording.id, each) for each in _measure(db, outdated))
    _cache.update(cached)
    return [replace(cached[each.recording.id], progress=each) for each in ready]


def _cache_key(progress: LabellingProgress) -> tuple[int, list[str]]:
    return progress.recording.change_count, [person.id for person in progress.finished]


def _measure(db: Session, ready: Sequence[LabellingProgress]) -> list[RecordingAgreement]:
    ids = [each.recording.id for each in ready]
    lines, spans = defaultdict(list), defaultdict(list)
    texts = select(col(Line.recording_id), col(Line.id), col(Line.text)).order_by(col(Line.position))
    for recording_id, line_id, text in db.connection().execute(texts.where(col(Line.recording_id).in_(ids))):
        lines[recording_id].append((line_id, text))
    layered = select(col(Span.recording_id), *(getattr(Span, name) for name in _SPAN_COLUMNS)).where(
        col(Span.recording_id).in_(ids), col(Span.layer).is_not(None), col(Span.deleted_at).is_(None)
    )
    for recording_id, *span in db.connection().execute(layered):
        spans[recording_id].append(span)
    return [_compare(each, WordIndex(lines[each.recording.id]), spans[each.recording.id]) for each in ready]


def _compare(progress: LabellingProgress, words: WordIndex, spans: list[list[Any]]) -> RecordingAgreement:
    layers: dict[str, list[LabelRange]] = {person.id: [] for person in progress.finished}
    loose = 0
    for layer, labels, quote, start, end, first, start_offset, last, end_offset in spans:
        if layer not in layers:
            continue
        if not quote:
            layers[layer] += [LabelRange(label, start, end, silent=True) for label in labels]
        elif first in words and last in words:
            bounds = words.words_before(first, start_offset + 1) - 1, words.words_before(last, end_offset)
            layers[layer] += [LabelRange(label, *bounds) for label in labels]
        else:
            loose += 1
    return RecordingAgreement(progress, AgreementCounts.of(words.count, layers), loose)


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
        people = {person.login: person.name for each in measured for person in each.progress.finished}
        used = [label for label in (*scheme(db, project_id), *INTERVIEW_SCHEME) if counts.ranges[label.name]]
        return cls(
            recordings=measured,
            names=[people[login] for login in sorted(people)],
            words=counts.words.total(),
            overall=counts.overall(),
            labels=[(label, counts.of_label(label.name)) for label in used],
            confusion=counts.confusion(),
        )
