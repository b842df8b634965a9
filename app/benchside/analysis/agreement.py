"""Agreement between annotators. Words are counted in runs, so the cost grows with spans, not words."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from statistics import fmean
from typing import NamedTuple, TypeVar

MIN_OVERLAP = 0.5  # the intersection over union at which two spans match

Position = TypeVar("Position", int, float)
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
    suggested: bool = False  # whether its span began as a suggestion


class Coverage(NamedTuple):
    """The part of a recording that an annotator was given, as word positions and as seconds."""

    words: tuple[int, int]
    seconds: tuple[float, float] = (0, math.inf)

    def shared_with(self, other: "Coverage") -> "Coverage":
        return Coverage(_intersection(self.words, other.words), _intersection(self.seconds, other.seconds))

    def clip(self, mark: LabelRange) -> LabelRange | None:
        """The part of a range that lies within it, if any does. A silent span may be a single moment."""
        first, last = self.seconds if mark.silent else self.words
        if first <= mark.start < last and mark.stop <= last:
            return mark
        start, stop = _intersection((mark.start, mark.stop), (first, last))
        return mark._replace(start=start, stop=stop) if start < stop else None


@dataclass(frozen=True)
class AgreementScores:
    """A figure is None where it is undefined, as when every word was given the same."""

    kappa: float | None
    alpha: float | None
    f1: float | None
    spans: int
    suggested: int = 0  # how many of the spans began as suggestions


@dataclass
class AgreementCounts:
    """The counts from which the scores are computed. Recordings are pooled by adding their counts."""

    words: Counter[WordLabels] = field(default_factory=Counter)
    ranges: Counter[str] = field(default_factory=Counter)  # by label, as are the next three
    suggested: Counter[str] = field(default_factory=Counter)
    compared: Counter[str] = field(default_factory=Counter)  # a range counts once for each other annotator
    matched: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(
        cls,
        word_count: int,
        layers: Mapping[str, Iterable[LabelRange]],
        parts: Mapping[str, Coverage] | None = None,
    ) -> "AgreementCounts":
        """`layers` holds the label ranges of two or more annotators on one transcript.

        `parts` has those who were given only a part of it. Each pair is compared on what both were given.
        """
        given = dict.fromkeys(layers, Coverage((0, word_count))) | dict(parts or {})
        marks = {name: set(layer) for name, layer in layers.items()}
        tally = cls(_count_words(marks, given))
        counted: set[tuple[str, LabelRange]] = set()
        for pair in combinations(layers, 2):
            shared = given[pair[0]].shared_with(given[pair[1]])
            clipped = [{mark: part for mark in marks[name] if (part := shared.clip(mark))} for name in pair]
            counted.update((name, mark) for name, kept in zip(pair, clipped, strict=True) for mark in kept)
            one, other = (sorted(set(kept.values())) for kept in clipped)
            tally.compared.update(mark.label for mark in (*one, *other))
            tally.matched.update(2 * [mark.label for mark in _matching(one, other)])
        tally.ranges.update(mark.label for _, mark in counted)
        tally.suggested.update(mark.label for _, mark in counted if mark.suggested)
        return tally

    def add(self, other: "AgreementCounts") -> None:
        self.words.update(other.words)
        self.ranges.update(other.ranges)
        self.suggested.update(other.suggested)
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
            suggested=sum(self.suggested[label] for label in labels),
        )


def _intersection(
    one: tuple[Position, Position], other: tuple[Position, Position]
) -> tuple[Position, Position]:
    return max(one[0], other[0]), min(one[1], other[1])


def agreement_on(units: Sequence[Sequence[Hashable]]) -> tuple[float, float | None]:
    """Each unit has the values that two or more people gave it. Return the share that agree, and alpha."""
    coincidences: defaultdict[tuple[Hashable, Hashable], float] = defaultdict(float)
    for values in units:
        for pair in combinations(values, 2):
            coincidences[pair] += 1 / (len(values) - 1)
    return fmean(len(set(values)) == 1 for values in units), _alpha(coincidences)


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


def _count_words(
    layers: Mapping[str, Iterable[LabelRange]], given: Mapping[str, Coverage]
) -> Counter[WordLabels]:
    """A word counts with the annotators who were given it, if there are two or more."""
    changes: dict[int, list[tuple[str, str, int]]] = {
        place: [] for each in given.values() for place in each.words
    }
    for name, layer in layers.items():
        for mark in layer:
            if not mark.silent:
                changes.setdefault(int(mark.start), []).append((name, mark.label, 1))
                changes.setdefault(int(mark.stop), []).append((name, mark.label, -1))
    depths: Counter[Pair] = Counter()
    labels: dict[str, Labels] = dict.fromkeys(layers, frozenset())
    words: Counter[WordLabels] = Counter()
    for place, following in pairwise(sorted(changes)):
        for name, label, step in changes[place]:
            depths[name, label] += step
            labels[name] = labels[name] | {label} if depths[name, label] else labels[name] - {label}
        present = [name for name in layers if given[name].words[0] <= place < given[name].words[1]]
        if len(present) > 1:
            words[tuple((name, labels[name]) for name in present)] += following - place
    return words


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
