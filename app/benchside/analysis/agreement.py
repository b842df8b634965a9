"""How far annotators agree. Words are counted in runs, so the cost follows the number of spans."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

LEAST_OVERLAP = 0.5  # of what two spans cover together, for them to match

Labels = frozenset[str]
Pair = tuple[str, str]
Verdicts = tuple[tuple[str, Labels], ...]  # each annotator, with the labels that they gave one word
Table = Counter[tuple[Hashable, Hashable]]


class LabelRange(NamedTuple):
    """One label of a span, on the words from `start` up to `stop`, or on those seconds if it is silent."""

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
    """All that the figures need. Recordings are pooled by adding their tallies."""

    words: Counter[Verdicts] = field(default_factory=Counter)
    marks: Counter[str] = field(default_factory=Counter)  # by label, as are the next two
    compared: Counter[str] = field(default_factory=Counter)  # a mark counts once for each other annotator
    matched: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, word_count: int, layers: Mapping[str, Iterable[LabelRange]]) -> "AgreementCounts":
        """`layers` are two or more annotators' marks on one transcript."""
        marks = {name: sorted(set(layer)) for name, layer in layers.items()}
        tally = cls(_verdicts(word_count, marks))
        tally.marks.update(mark.label for layer in marks.values() for mark in layer)
        for one, other in combinations(marks.values(), 2):
            tally.compared.update(mark.label for mark in (*one, *other))
            tally.matched.update(2 * [mark.label for mark in _matching(one, other)])
        return tally

    def add(self, other: "AgreementCounts") -> None:
        self.words.update(other.words)
        self.marks.update(other.marks)
        self.compared.update(other.compared)
        self.matched.update(other.matched)

    def overall(self) -> AgreementScores:
        """Two annotators agree on a word if they gave it the very same labels, or none."""
        return self._scores(lambda labels: labels, list(self.marks))

    def of_label(self, label: str) -> AgreementScores:
        return self._scores(lambda labels: label in labels, [label])

    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        """Words, by what the first and the second of each pair gave them.

        Labels that both gave lie on the diagonal. The rest are set against each other, or against None.
        """
        cells: Counter[tuple[str | None, str | None]] = Counter()
        for verdicts, count in self.words.items():
            for (_, one), (_, other) in combinations(verdicts, 2):
                cells.update({(label, label): count for label in one & other})
                if one != other or not one:
                    cells.update(dict.fromkeys(product(one - other or [None], other - one or [None]), count))
        return cells

    def _scores(self, value: Callable[[Labels], Hashable], labels: list[str]) -> AgreementScores:
        tables: defaultdict[Pair, Table] = defaultdict(Counter)
        coincidences: defaultdict[tuple[Hashable, Hashable], float] = defaultdict(float)
        for verdicts, count in self.words.items():
            values = [(name, value(given)) for name, given in verdicts]
            for (first, one), (second, other) in combinations(values, 2):
                tables[first, second][one, other] += count
                coincidences[one, other] += count / (len(values) - 1)
        kappas = [kappa for table in tables.values() if (kappa := _kappa(table)) is not None]
        compared = sum(self.compared[label] for label in labels)
        return AgreementScores(
            kappa=fmean(kappas) if kappas else None,
            alpha=_alpha(coincidences),
            f1=sum(self.matched[label] for label in labels) / compared if compared else None,
            spans=sum(self.marks[label] for label in labels),
        )


def _kappa(table: Table) -> float | None:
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
    """For nominal values. `coincidences` holds each pair of verdicts one way round only."""
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for pair, weight in coincidences.items():
        for value in pair:
            totals[value] += weight
    if len(totals) < 2:
        return None
    total = sum(totals.values())
    differing = 2 * sum(weight for (one, other), weight in coincidences.items() if one != other)
    return 1 - (total - 1) * differing / (total**2 - sum(each**2 for each in totals.values()))


def _verdicts(word_count: int, layers: Mapping[str, Sequence[LabelRange]]) -> Counter[Verdicts]:
    changes = sorted(
        (int(place), name, mark.label, step)
        for name, layer in layers.items()
        for mark in layer
        if not mark.silent
        for place, step in ((mark.start, 1), (mark.stop, -1))
    )
    depths: Counter[Pair] = Counter()
    given: dict[str, Labels] = dict.fromkeys(layers, frozenset())
    words: Counter[Verdicts] = Counter()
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
    """The marks of `other` in a largest one-to-one matching. Both are sorted."""
    partners: dict[LabelRange, LabelRange] = {}

    def pair_off(mark: LabelRange, tried: set[LabelRange]) -> bool:
        for candidate in sorted(_alike(mark, other), key=partners.__contains__):
            if candidate not in tried:
                tried.add(candidate)
                if candidate not in partners or pair_off(partners[candidate], tried):
                    partners[candidate] = mark
                    return True
        return False

    for mark in one:
        pair_off(mark, set())
    return list(partners)


def _alike(mark: LabelRange, marks: Sequence[LabelRange]) -> list[LabelRange]:
    earliest = mark.stop - (mark.stop - mark.start) / LEAST_OVERLAP
    near = marks[bisect_left(marks, (mark.label, earliest)) : bisect_left(marks, (mark.label, mark.stop))]
    return [
        each
        for each in near
        if each.silent == mark.silent
        and min(each.stop, mark.stop) - max(each.start, mark.start)
        >= LEAST_OVERLAP * (max(each.stop, mark.stop) - min(each.start, mark.start))
    ]
