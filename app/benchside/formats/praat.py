"""Praat's TextGrid, in its long or short text form."""

import re
from itertools import islice
from typing import Any

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS, parse_seconds
from benchside.formats.jsonfile import check_count
from benchside.formats.tiers import (
    MAX_ANNOTATIONS,
    MAX_TIERS,
    Annotation,
    Tier,
    fit_as_labels,
    read_flat_tiers,
)
from benchside.formats.transcript_document import TranscriptDocument

_OPENING = re.compile(r'\s*(File type ?= ?"ooTextFile|"ooTextFile|"Praat chronological TextGrid)')
# A value is a quoted text, a flag or a number. Everything else, such as “xmin =” or “[1]”, is a comment.
_VALUE = re.compile(r'(?:"[^"]*")+|<exists>|(?<![^\s=])-?\.?\d\S*')
_HEAD_VALUES, _TIER_VALUES = 6, 5
_POINT_TIER = "TextTier"


def is_textgrid(text: str) -> bool:
    return bool(_OPENING.match(text))


def read_textgrid(text: str, name: str) -> TranscriptDocument:
    tiers: dict[str, Tier] = {}
    for number, parsed in enumerate(_parse(text, name), 1):
        tier = _tier(parsed, name)
        if not tier.id or tier.id in tiers:  # Praat needs no name to be unique.
            tier.id = f"{tier.id} ({number})".strip()
        tiers[tier.id] = tier
    # Nobody speaks in an instant, so points are labels or else remarks.
    remarks = dict.fromkeys(tier for tier in tiers.values() if tier.has_vocabulary and not _are_labels(tier))
    document = read_flat_tiers("Praat", [tier for tier in tiers.values() if tier not in remarks], name)
    document.notes.extend(
        f"The points of “{tier.id}” are too long for labels, and are not read." for tier in remarks
    )
    return document


def _are_labels(tier: Tier) -> bool:
    return tier.is_one_label or fit_as_labels(tier.values)


def _parse(text: str, name: str) -> list[dict[str, Any]]:
    """praatio misreads signs and some texts in the long form, so it is given the values alone: the short."""
    from praatio.utilities.textgrid_io import parseTextgridStr

    check_count(text.count('Tier"'), name, "tiers", MAX_TIERS)
    most = 3 * MAX_ANNOTATIONS
    check_count(text.count('"') // 2, name, "annotations", MAX_ANNOTATIONS)
    values = [match[0] for match in islice(_VALUE.finditer(text), most + 1)]
    check_count((len(values) + 2) // 3, name, "annotations", MAX_ANNOTATIONS)
    if values[1:2] != ['"TextGrid"']:
        raise InputError(f"{name} is not a TextGrid in Praat's usual form. Use “Save as text file” on one.")
    damaged = InputError(f"{name} is a TextGrid that is cut short or damaged. Save it again from Praat.")
    if text.count('"') % 2:
        raise damaged
    try:
        short = "\n".join(['"ooTextFile short"', '"TextGrid"', "", *values[2:], ""])
        tiers: list[dict[str, Any]] = parseTextgridStr(short, includeEmptyIntervals=True)["tiers"]
    except (ValueError, IndexError) as error:
        raise damaged from error
    # praatio stops without a word at the first entry that it cannot read, so the stated sizes are checked.
    position = _HEAD_VALUES
    for tier in tiers:
        position += _TIER_VALUES
        if values[position - 1 : position] != [str(len(tier["entries"]))]:
            raise damaged
        position += sum(map(len, tier["entries"]))
    if position != len(values) or values[_HEAD_VALUES - 1 : _HEAD_VALUES] != [str(len(tiers))]:
        raise damaged
    return tiers


def _tier(parsed: dict[str, Any], name: str) -> Tier:
    tier_name, has_points = normalise(parsed["name"]), parsed["class"] == _POINT_TIER
    place = f"{name}, tier “{tier_name}”, {'point' if has_points else 'interval'}"
    annotations = []
    for number, (*bounds, label) in enumerate(parsed["entries"], 1):
        if value := normalise(label):
            start, end = (parse_seconds(0 if each == "-0" else each) for each in (bounds[0], bounds[-1]))
            if start is None or end is None or end < start:
                raise InputError(
                    f"{place} {number}: times should run forward, from 0 to {MAX_HOURS} hours, "
                    f"not “{' to '.join(bounds)[:60]}”."
                )
            annotations.append(Annotation((start, end), value, number))
    return Tier(tier_name, place, annotations, has_vocabulary=has_points)
