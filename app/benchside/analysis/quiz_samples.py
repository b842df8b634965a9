"""Which items a quiz asks, and which of those each person gets."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple

from benchside.analysis.items import STAGE1
from benchside.analysis.options import all_differ
from benchside.core.grouping import grouped
from benchside.core.times import Period


class Content(NamedTuple):
    """What an item shows of its recording."""

    recording_id: str
    options: Sequence[str]  # the key first
    clip: Period | None = None  # none if it is asked with the whole video
    asked_at: str | None = None

    def gives_away(self, other: "Content") -> bool:
        """Whether this offers the other's key as an option, or points to the moment that decides it."""
        if self.recording_id != other.recording_id:
            return False
        key = other.options[0]
        if not all(all_differ([key, each]) for each in self.options):
            return True
        moment, shown = other.clip, [self.clip]
        if timed := Period.parse(key):
            moment, shown = timed, [self.clip, *map(Period.parse, (*self.options, self.asked_at))]
        return moment is not None and any(each.start <= moment.middle <= each.end for each in shown if each)


class Candidate(NamedTuple):
    id: str
    stage: str
    cluster: str  # shared by the items of one span, passage or contrast set
    contrast_set: int | None = None
    content: Content | None = None  # needed only to deal it

    def conflicts_with(self, other: "Candidate") -> bool:
        one, two = self.content, other.content
        return self.cluster == other.cluster or bool(
            one and two and (one.gives_away(two) or two.gives_away(one))
        )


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
    seen: Collection[Candidate],
    random: Random,
) -> list[Candidate]:
    """Choose the least asked items, of which none conflicts with another or with one that was `seen`.

    Clips come first, since a model that is asked about one has not watched the whole video.
    """
    left = [each for each in random.sample(sample, len(sample)) if not any(map(each.conflicts_with, seen))]
    dealt: list[Candidate] = []
    in_stage = Counter[str]()
    while left and len(dealt) < count:
        chosen = min(left, key=lambda each: (times_asked.get(each.id, 0), in_stage[each.stage]))
        dealt.append(chosen)
        in_stage[chosen.stage] += 1
        left = [each for each in left if not each.conflicts_with(chosen)]
    random.shuffle(dealt)
    return sorted(dealt, key=lambda each: each.stage != STAGE1)
