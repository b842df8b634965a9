"""The contrast sets of a vqa.json."""

from collections.abc import Iterable, Sequence

from benchside.analysis.contrast import SET_SIZE
from benchside.analysis.options import ordered_options
from benchside.core.grouping import grouped
from benchside.formats.vqa import VqaItem


def sets_in(items: Iterable[VqaItem]) -> list[list[VqaItem]]:
    members = (each for each in items if each.contrast_set)
    return list(grouped(members, lambda each: each.contrast_set).values())


def is_whole(members: Sequence[VqaItem]) -> bool:
    """Whether they show one question and the same options in one order, and each option is right once."""
    shown = {(each.question, *_options(each)) for each in members}
    counts = {len(members), len({each.answer for each in members}), len(_options(members[0]))}
    return len(shown) == 1 and counts == {SET_SIZE}


def broken_keys(items: Iterable[VqaItem]) -> set[str]:
    return {each.key for members in sets_in(items) if not is_whole(members) for each in members}


def _options(item: VqaItem) -> list[str]:
    return ordered_options(item.key, item.answer, item.distractors, item.answer_position)[0]
