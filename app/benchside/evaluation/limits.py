from collections import Counter
from collections.abc import Hashable, Sequence

from benchside.questions.service import ItemRevision


def first_whole(items: Sequence[ItemRevision], limit: int) -> list[ItemRevision]:
    """Take the first items, up to the limit. A contrast set comes whole, or is passed over."""

    def unit(each: ItemRevision) -> Hashable:
        return each.item.recording_id, each.revision.contrast_set or each.item.id

    taken, room = set(), limit
    for key, size in Counter(map(unit, items)).items():
        if size <= room:
            taken.add(key)
            room -= size
    return [each for each in items if unit(each) in taken]
