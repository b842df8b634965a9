"""Reads ELAN's `.eaf` into tiers."""

import re
from dataclasses import replace

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import check_count
from benchside.formats.tiers import MAX_ANNOTATIONS, MAX_TIERS, Annotation, Tier, read_tiers
from benchside.formats.transcript_document import TranscriptDocument
from benchside.formats.xmlfile import XmlElement, parse_xml

ROOT_TAG = "ANNOTATION_DOCUMENT"
# These count tags and attributes together. An annotation and its time slots need 15.
MAX_OTHER_MARKUP, MARKUP_PER_ANNOTATION = 500_000, 20

_SUBDIVISIONS = ("Included_In", "Time_Subdivision")
_SLOT_ATTRIBUTES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_MAX_REFERENCES = 50
_NO_TIME = "the annotation has no time. Align it with the media in ELAN."
_NO_PARENT = "the annotation refers to one that is missing. Save the file again."


def is_eaf(text: str) -> bool:
    return text.lstrip().startswith("<") and f"<{ROOT_TAG}" in text[:4096]


def read_eaf(text: str, name: str) -> TranscriptDocument:
    _check_counts(text, name)
    tiers, media = _EafReader(name).read(parse_xml(text, name))
    return replace(read_tiers("ELAN", tiers, name), files=(media, ""))


def _check_counts(text: str, name: str) -> None:
    """Count before parsing, so that a refusal costs little time and no memory."""
    annotations = text.count("<ALIGNABLE_ANNOTATION") + text.count("<REF_ANNOTATION")
    check_count(annotations, name, "annotations", MAX_ANNOTATIONS)
    check_count(text.count("<TIER"), name, "tiers", MAX_TIERS)
    limit = MAX_OTHER_MARKUP + MARKUP_PER_ANNOTATION * annotations
    check_count(text.count("<") + text.count("="), name, "XML tags and attributes", limit)


class _EafReader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.slots: dict[str, float | None] = {}
        self.by_id: dict[str, XmlElement] = {}

    def read(self, root: XmlElement) -> tuple[list[Tier], str]:
        """Return the tiers, and the name of the first media file."""
        media = self._first_media(root)
        # The origin is how much of the media comes before ELAN's time zero.
        origin = 1000 * (self._seconds(media, "TIME_ORIGIN", 0) or 0)
        for slot in (slot for order in root.all("TIME_ORDER") for slot in order.children):
            self.slots[slot.get("TIME_SLOT_ID")] = self._seconds(slot, "TIME_VALUE", origin)
        types = {element.get("LINGUISTIC_TYPE_ID"): element for element in root.all("LINGUISTIC_TYPE")}
        contents = []
        for element in root.all("TIER"):
            tier = self._tier(element, types)
            children = [child for wrapper in element.children for child in wrapper.children]
            for child in children:
                child.text = normalise(" ".join(value.text for value in child.children))
                self.by_id[child.get("ANNOTATION_ID")] = child
            contents.append((tier, children))
        if len({tier.id for tier, _ in contents}) < len(contents):
            raise InputError(f"{self.name}: two tiers have the same name. Rename one.")
        for tier, children in contents:
            if tier.divides_parent:
                self._interpolate(children)
        for tier, children in contents:
            tier.annotations = [self._annotation(child) for child in children]
        return [tier for tier, _ in contents], re.split(r"[/\\]", normalise(media.get("MEDIA_URL")))[-1]

    def _first_media(self, root: XmlElement) -> XmlElement:
        for header in root.all("HEADER"):
            if header.get("TIME_UNITS") not in ("", "milliseconds"):
                raise self._error(header, "times are in frames. Save the file again with a recent ELAN.")
            for media in header.all("MEDIA_DESCRIPTOR"):
                return media
        return XmlElement("", {}, 0)

    def _tier(self, element: XmlElement, types: dict[str, XmlElement]) -> Tier:
        type_id = element.get("LINGUISTIC_TYPE_REF")
        type_element = types.get(type_id) or XmlElement("", {}, 0)
        return Tier(
            id=normalise(element.get("TIER_ID")) or "?",
            place=f"{self.name}, line",
            participant=normalise(element.get("PARTICIPANT")),
            type=type_id,
            parent=normalise(element.get("PARENT_REF")),
            divides_parent=type_element.get("CONSTRAINTS") in _SUBDIVISIONS,
            has_vocabulary=bool(type_element.get("CONTROLLED_VOCABULARY_REF")),
        )

    def _interpolate(self, elements: list[XmlElement]) -> None:
        """As in ELAN, slots without a time share out the stretch between their timed neighbours."""
        following = {each.get("TIME_SLOT_REF1"): each.get("TIME_SLOT_REF2") for each in elements}
        for first in list(following):
            if (start := self.slots.get(first)) is None:
                continue
            untimed, slot = [], following.pop(first, "")
            while slot in following and self.slots.get(slot, 0) is None:
                untimed.append(slot)
                slot = following.pop(slot)
            if untimed and (end := self.slots.get(slot)) is not None:
                step = (end - start) / (len(untimed) + 1)
                self.slots |= {each: round(start + step * n, 3) for n, each in enumerate(untimed, 1)}

    def _annotation(self, element: XmlElement) -> Annotation:
        aligned = self._aligned(element)
        if aligned is None:
            return Annotation(None, element.text, element.line, fault=_NO_PARENT)
        slots = [aligned.get(attribute) for attribute in _SLOT_ATTRIBUTES]
        if missing := [slot for slot in slots if slot not in self.slots]:
            raise self._error(aligned, f"the time slot “{missing[0]}” is missing. Save the file again.")
        start, end = (self.slots[slot] for slot in slots)
        if start is None or end is None:
            return Annotation(None, element.text, element.line, fault=_NO_TIME)
        if end < start:
            raise self._error(aligned, "the annotation ends before it starts. Correct it in ELAN.")
        return Annotation(
            (start, end), element.text, element.line, None if aligned is element else aligned.text
        )

    def _aligned(self, element: XmlElement) -> XmlElement | None:
        """Follow references up to the annotation that has time slots of its own."""
        for _ in range(_MAX_REFERENCES):
            if not (parent := element.get("ANNOTATION_REF")):
                return element
            element = self.by_id.get(parent, element)
        return None

    def _seconds(self, element: XmlElement, attribute: str, origin: float) -> float | None:
        if not (text := element.get(attribute)):
            return None
        seconds = parse_seconds((int(text) + origin) / 1000) if re.fullmatch("[0-9]{1,12}", text) else None
        if seconds is None:
            raise self._error(element, f"“{text[:30]}” is not a time. Write whole milliseconds.")
        return seconds

    def _error(self, at: XmlElement, cause: str) -> InputError:
        return InputError(f"{self.name}, line {at.line}: {cause}")
