"""Agreement between annotators. Words are counted in runs, so the cost grows with spans, not words."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

MIN_OVERLAP = 0.5  # the intersection over union at which two spans match

Labels = frozenset[str]
Pair = tuple[str, str]
WordLabels = tuple[tuple[str, Labels], ...]  # each annotator, with the labels that they gave one word
Contingency = Counter[tuple[Hashable, Hashable]]


class LabelRange(NamedTuple):
    """One label of a span. `start` and `stop` are word positions, or seconds if the span is silent."""

    label: str
    start: float
    stop: float
    silent: bool = False


@dataclass(frozen=True)
class AgreementScores:
    """A figure is None where it is undefined, as when every word was given the same."""

    kappa: float | None
    alpha: float | None
    f1: float | None
    spans: int


@dataclass
class AgreementCounts:
    """The counts from which the scores are computed. Recordings are pooled by adding their counts."""

    words: Counter[WordLabels] = field(default_factory=Counter)
    ranges: Counter[str] = field(default_factory=Counter)  # by label, as are the next two
    compared: Counter[str] = field(default_factory=Counter)  # a range counts once for each other annotator
    matched: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, word_count: int, layers: Mapping[str, Iterable[LabelRange]]) -> "AgreementCounts":
        """`layers` holds the label ranges of two or more annotators on one transcript."""
        marks = {name: sorted(set(layer)) for name, layer in layers.items()}
        tally = cls(_count_words(word_count, marks))
        tally.ranges.update(mark.label for layer in marks.values() for mark in layer)
        for one, other in combinations(marks.values(), 2):
            tally.compared.update(mark.label for mark in (*one, *other))
            tally.matched.update(2 * [mark.label for mark in _matching(one, other)])
        return tally

    def add(self, other: "AgreementCounts") -> None:
        self.words.update(other.words)
        self.ranges.update(other.ranges)
        self.compared.update(other.compared)
        self.matched.update(other.matched)

    def overall(self) -> AgreementScores:
        """Two annotators agree on a word if they gave it the very same labels, or none."""
        return self._scores(lambda labels: labels, list(self.ranges))

    def of_label(self, label: str) -> AgreementScores:
        return self._scores(lambda labels: label in labels, [label])

    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        """Count words by the labels that the first and the second annotator of each pair gave them.

        Labels that both gave lie on the diagonal. The rest are set against each other, or against None.
        """
        cells: Counter[tuple[str | None, str | None]] = Counter()
        for word_labels, count in self.words.items():
            for (_, one), (_, other) in combinations(word_labels, 2):
                cells.update({(label, label): count for label in one & other})
                if one != other or not one:
                    cells.update(dict.fromkeys(product(one - other or [None], other - one or [None]), count))
        return cells

    def _scores(self, value: Callable[[Labels], Hashable], labels: list[str]) -> AgreementScores:
        tables: defaultdict[Pair, Contingency] = defaultdict(Counter)
        coincidences: defaultdict[tuple[Hashable, Hashable], float] = defaultdict(float)
        for word_labels, count in self.words.items():
            values = [(name, value(given)) for name, given in word_labels]
            for (first, one), (second, other) in combinations(values, 2):
                tables[first, second][one, other] += count
                coincidences[one, other] += count / (len(values) - 1)
        kappas = [kappa for table in tables.values() if (kappa := _kappa(table)) is not None]
        compared = sum(self.compared[label] for label in labels)
        return AgreementScores(
            kappa=fmean(kappas) if kappas else None,
            alpha=_alpha(coincidences),
            f1=sum(self.matched[label] for label in labels) / compared if compared else None,
            spans=sum(self.ranges[label] for label in labels),
        )


def _kappa(table: Contingency) -> float | None:
    rows: Counter[Hashable] = Counter()
    columns: Counter[Hashable] = Counter()
    for (one, other), count in table.items():
        rows[one] += count
        columns[other] += count
    total = table.total()
    by_chance = total**2 - sum(rows[value] * columns[value] for value in rows)
    differing = sum(count for (one, other), count in table.items() if one != other)
    return 1 - total * differing / by_chance if by_chance else None


def _alpha(coincidences: Mapping[tuple[Hashable, Hashable], float]) -> float | None:
    """Krippendorff's alpha for nominal values. `coincidences` holds each pair one way round only."""
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for pair, weight in coincidences.items():
        for value in pair:
            totals[value] += weight
    if len(totals) < 2:
        return None
    total = sum(totals.values())
    differing = 2 * sum(weight for (one, other), weight in coincidences.items() if one != other)
    return 1 - (total - 1) * differing / (total**2 - sum(each**2 for each in totals.values()))


def _count_words(word_count: int, layers: Mapping[str, Sequence[LabelRange]]) -> Counter[WordLabels]:
    changes = sorted(
        (int(place), name, mark.label, step)
        for name, layer in layers.items()
        for mark in layer
        if not mark.silent
        for place, step in ((mark.start, 1), (mark.stop, -1))
    )
    depths: Counter[Pair] = Counter()
    given: dict[str, Labels] = dict.fromkeys(layers, frozenset())
    words: Counter[WordLabels] = Counter()
    reached = 0
    for place, name, label, step in changes:
        if place > reached:
            words[tuple(given.items())] += place - reached
            reached = place
        depths[name, label] += step
        given[name] = given[name] | {label} if depths[name, label] else given[name] - {label}
    words[tuple(given.items())] += word_count - reached
    return +words


def _matching(one: Sequence[LabelRange], other: Sequence[LabelRange]) -> list[LabelRange]:
    """Return the ranges of `other` that are in a maximum one-to-one matching. Both must be sorted."""
    partners: dict[LabelRange, LabelRange] = {}

    def augment(mark: LabelRange, tried: set[LabelRange]) -> bool:
        for candidate in sorted(_overlapping(mark, other), key=partners.__contains__):
            if candidate not in tried:
                tried.add(candidate)
                if candidate not in partners or augment(partners[candidate], tried):
                    partners[candidate] = mark
                    return True
        return False

    for mark in one:
        augment(mark, set())
    return list(partners)


def _overlapping(mark: LabelRange, marks: Sequence[LabelRange]) -> list[LabelRange]:
    earliest = mark.stop - (mark.stop - mark.start) / MIN_OVERLAP
    near = marks[bisect_left(marks, (mark.label, earliest)) : bisect_left(marks, (mark.label, mark.stop))]
    return [
        each
        for each in near
        if each.silent == mark.silent
        and min(each.stop, mark.stop) - max(each.start, mark.start)
        >= MIN_OVERLAP * (max(each.stop, mark.stop) - min(each.start, mark.start))
    ]
