"""Which items a quiz asks, and which of those each person gets."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple

from benchside.analysis.items import STAGE1
from benchside.core.grouping import grouped


class Candidate(NamedTuple):
    id: str
    stage: str
    cluster: str  # shared by the items that give each other away
    contrast_set: int | None = None


def draw(items: Sequence[Candidate], size: int, clusters: int, random: Random) -> list[Candidate]:
    """Draw equally from each stage, until there are `size` items in at least so many clusters.

    A contrast set is drawn whole, so that its options stay right equally often.
    """
    units = list(
        grouped(items, lambda each: each.id if each.contrast_set is None else each.contrast_set).values()
    )
    random.shuffle(units)
    by_stage = grouped(units, lambda unit: unit[0].stage)
    sample: list[Candidate] = []
    in_stage, in_cluster = Counter[str](), Counter[str]()
    while any(by_stage.values()) and (len(sample) < size or len(in_cluster) < clusters):
        left = by_stage[min(filter(by_stage.get, by_stage), key=lambda stage: in_stage[stage])]
        unit = next((each for each in left if each[0].cluster not in in_cluster), left[0])
        left.remove(unit)
        sample += unit
        in_stage.update(each.stage for each in unit)
        in_cluster.update(each.cluster for each in unit)
    return sample


def deal(
    sample: Sequence[Candidate],
    count: int,
    times_asked: Mapping[str, int],
    seen: Collection[str],
    random: Random,
) -> list[Candidate]:
    """Choose the least asked items, at most one from a cluster and none from those that were `seen`.

    Clips come first, since a model that is asked about one has not watched the whole video.
    """
    left = [each for each in random.sample(sample, len(sample)) if each.cluster not in seen]
    dealt: list[Candidate] = []
    in_stage = Counter[str]()
    while left and len(dealt) < count:
        chosen = min(left, key=lambda each: (times_asked.get(each.id, 0), in_stage[each.stage]))
        dealt.append(chosen)
        in_stage[chosen.stage] += 1
        left = [each for each in left if each.cluster != chosen.cluster]
    random.shuffle(dealt)
    return sorted(dealt, key=lambda each: each.stage != STAGE1)
