"""The contrast sets of a result file, which names none."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from benchside.analysis.contrast import SET_SIZE
from benchside.formats.eval_results import ResultRow


def sets_among(rows: Sequence[ResultRow]) -> list[list[int]]:
    """Return each set's indexes. Only a set's rows show one question and options, each right once.

    A set that is there again belongs to another run.
    """
    seen: Counter[object] = Counter()
    alike = defaultdict(list)
    for index, row in enumerate(rows):
        shown = row.stage, row.question, row.rotation, *row.choices.values()
        seen[shown, row.correct_letter] += 1
        if row.question and len(row.choices) == SET_SIZE:
            alike[shown, seen[shown, row.correct_letter]].append(index)
    return [indexes for indexes in alike.values() if len(indexes) == SET_SIZE]


def with_set_keys(rows: Sequence[ResultRow]) -> list[tuple[ResultRow, frozenset[str] | None]]:
    """Pair each row with the keys of all its set's items, which name the set in every run."""
    keys = {index: frozenset(rows[at].key for at in each) for each in sets_among(rows) for index in each}
    return [(row, keys.get(index)) for index, row in enumerate(rows)]
