from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(values: Iterable[Value], key: Callable[[Value], Key]) -> defaultdict[Key, list[Value]]:
    """Unlike `itertools.groupby`, this needs no sorting, and keeps the values' order."""
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return groups
