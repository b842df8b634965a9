"""Reads ELAN's `.eaf`. A tier holds a speaker's lines, their words, one label's spans, or mixed labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.columns import TITLES_BY_ROLE
from benchside.formats.labels import METHOD_LABELS, LabelledSpan, label_name, label_names
from benchside.formats.lines import Times, TranscriptLine, locate_words, sort_and_number
from benchside.formats.transcript_document import LineIndex, TranscriptDocument, new_span, unique_spans
from benchside.formats.xmlfile import XmlElement, parse_xml

ROOT_TAG = "ANNOTATION_DOCUMENT"
# Benchside gives these types to the tiers that it writes. A tier of spans is named after its label.
LINE_TYPE, WORD_TYPE, SPAN_TYPE = "benchside-line", "benchside-word", "benchside-span"
NOTE_TYPE = "benchside-note"
DEFAULT_TIER = "default"  # ELAN gives this name to a new file's tier. It is not a speaker's name.

_NUMBER_SUFFIX = re.compile(r" \(\d+\)$")  # Overlapping annotations are written to “Name (2)” and so on.
_SUBDIVISIONS = ("Included_In", "Time_Subdivision")
_MAX_REFERENCES = 50
_ROLE_NOTES = {"speakers": "read as speakers", "labels": "read as labels", "other": "that are not read"}


class _EafAnnotation(NamedTuple):
    times: Times | None
    value: str
    line: int
    parent: str = ""  # the id of the annotation whose times this one shares


@dataclass
class _Tier:
    element: XmlElement
    type_element: XmlElement
    annotations: list[_EafAnnotation]

    @property
    def name(self) -> str:
        name = normalise(self.element.get("TIER_ID"))
        return _NUMBER_SUFFIX.sub("", name) if self.type in (LINE_TYPE, SPAN_TYPE) else name

    @property
    def type(self) -> str:
        return self.type_element.get("LINGUISTIC_TYPE_ID")

    @property
    def speaker(self) -> str | None:
        participant = normalise(self.element.get("PARTICIPANT"))
        return participant or (None if self.name == DEFAULT_TIER else self.name)

    @property
    def is_one_label(self) -> bool:
        return self.type == SPAN_TYPE or label_name(self.name) in METHOD_LABELS

    @property
    def holds_labels(self) -> bool:
        name_words = re.findall(r"[a-z]+", f"{self.name} {self.type}".lower())
        if self.type_element.get("CONTROLLED_VOCABULARY_REF"):
            return True
        values = (label_name(each.value) for each in self.annotations if each.value)
        is_named_for_labels = not set(name_words).isdisjoint(TITLES_BY_ROLE["label"])
        return is_named_for_labels or all(value in METHOD_LABELS for value in values)


def is_eaf(text: str) -> bool:
    return text.lstrip().startswith("<") and f"<{ROOT_TAG}" in text[:4096]


def read_eaf(text: str, name: str) -> TranscriptDocument:
    reader = _EafReader(parse_xml(text, name), name)
    tiers = grouped(reader.tiers, _tier_role)
    lines = sort_and_number(line for tier in tiers["speakers"] for line in reader.lines(tier, tiers["words"]))
    line_index = LineIndex(lines)
    spans = unique_spans(map(line_index.with_line_ids, reader.spans(tiers["labels"], line_index)))
    notes = [
        f"Tiers {note}: {', '.join(dict.fromkeys(f'“{tier.name}”' for tier in tiers[role]))}."
        for role, note in _ROLE_NOTES.items()
        if tiers[role]
    ]
    if any(tier.type != LINE_TYPE for tier in tiers["speakers"][1:]):
        notes.append("If one of those speakers is a tier of labels, put “codes” in its name.")
    return TranscriptDocument("ELAN", lines, spans or None, notes)


def _tier_role(tier: _Tier) -> str:
    filled = any(each.value for each in tier.annotations)
    if tier.type == NOTE_TYPE:
        return "notes"
    if tier.type not in (LINE_TYPE, WORD_TYPE) and (tier.is_one_label or (filled and tier.holds_labels)):
        return "labels"
    if not filled:
        return "empty"
    if not tier.element.get("PARENT_REF"):
        return "speakers"
    return "words" if tier.type_element.get("CONSTRAINTS") in _SUBDIVISIONS else "other"


class _EafReader:
    def __init__(self, root: XmlElement, name: str) -> None:
        self.name = name
        origin = self._origin(root)
        self.slots = {
            slot.get("TIME_SLOT_ID"): self._seconds(slot, "TIME_VALUE", origin)
            for order in root.all("TIME_ORDER")
            for slot in order.children
        }
        self.by_id: dict[str, _EafAnnotation] = {}
        types = {element.get("LINGUISTIC_TYPE_ID"): element for element in root.all("LINGUISTIC_TYPE")}
        self.tiers = []
        for tier in root.all("TIER"):
            type_id = tier.get("LINGUISTIC_TYPE_REF")
            type_element = types.get(type_id) or XmlElement("", {"LINGUISTIC_TYPE_ID": type_id}, 0)
            annotations = [self._annotation(child) for wrapper in tier.children for child in wrapper.children]
            self.tiers.append(_Tier(tier, type_element, annotations))

    def lines(self, tier: _Tier, word_tiers: list[_Tier]) -> Iterator[TranscriptLine]:
        below = (each for each in word_tiers if each.element.get("PARENT_REF") == tier.element.get("TIER_ID"))
        words = next((child.annotations for child in below), [])
        timed_words = (TranscriptLine(*word.times, word.value) for word in words if word.times)
        index = LineIndex(sort_and_number(timed_words))
        speaker = tier.speaker
        for annotation in tier.annotations:
            if text := annotation.value:
                times = self._times(annotation)
                spoken = [(word.text, (word.start, word.end)) for word in index.lines(*times) if word.text]
                yield TranscriptLine(*times, text, speaker, words=locate_words(spoken, text, times))

    def spans(self, tiers: list[_Tier], line_index: LineIndex) -> Iterator[LabelledSpan]:
        """Annotations with the same times and words are one span with several labels."""
        merged: defaultdict[tuple[Times, str], dict[str, None]] = defaultdict(dict)
        notes: dict[tuple[Times, str], str] = {}
        for tier in tiers:
            own_notes = self._notes_under(tier)
            is_one_label, is_ours = tier.is_one_label, tier.type == SPAN_TYPE
            for annotation in tier.annotations:
                value, place = annotation.value, f"{self.name}, line {annotation.line}"
                labels = label_names(tier.name if is_one_label else value, place)
                if not labels:
                    continue
                times = self._times(annotation)
                if is_ours:
                    quote = value
                elif annotation.parent:
                    quote = self._aligned(annotation).value
                else:
                    quote = line_index.words(*times) or (value if is_one_label else "")
                merged[times, quote] |= dict.fromkeys(labels)
                if is_one_label and value not in ("", quote) and label_name(value) not in labels:
                    notes[times, quote] = value
                elif times in own_notes:
                    notes[times, quote] = own_notes[times]
        return (
            replace(new_span(*times, tuple(labels), quote), note=notes.get((times, quote), ""))
            for (times, quote), labels in merged.items()
        )

    def _notes_under(self, parent: _Tier) -> dict[Times, str]:
        wanted = NOTE_TYPE, parent.element.get("TIER_ID")
        below = (tier for tier in self.tiers if (tier.type, tier.element.get("PARENT_REF")) == wanted)
        return {self._times(each): each.value for tier in below for each in tier.annotations}

    def _origin(self, root: XmlElement) -> float:
        """Return how many milliseconds of the media come before ELAN's time zero."""
        for header in root.all("HEADER"):
            if header.get("TIME_UNITS") not in ("", "milliseconds"):
                raise self._error(header, "times are in frames. Save the file again with a recent ELAN.")
            for media in header.all("MEDIA_DESCRIPTOR"):
                return 1000 * (self._seconds(media, "TIME_ORIGIN", 0) or 0)
        return 0

    def _seconds(self, element: XmlElement, attribute: str, origin: float) -> float | None:
        if not (text := element.get(attribute)):
            return None
        seconds = parse_seconds((int(text) + origin) / 1000) if re.fullmatch("[0-9]{1,12}", text) else None
        if seconds is None:
            raise self._error(element, f"“{text[:30]}” is not a time. Write whole milliseconds.")
        return seconds

    def _annotation(self, element: XmlElement) -> _EafAnnotation:
        value = normalise(" ".join(child.text for child in element.children))
        parent, times = element.get("ANNOTATION_REF"), None
        if not parent:
            slots = element.get("TIME_SLOT_REF1"), element.get("TIME_SLOT_REF2")
            if missing := [slot for slot in slots if slot not in self.slots]:
                raise self._error(element, f"the time slot “{missing[0]}” is missing. Save the file again.")
            start, end = (self.slots[slot] for slot in slots)
            times = None if start is None or end is None else (start, end)
        if times and times[1] < times[0]:
            raise self._error(element, "the annotation ends before it starts. Correct it in ELAN.")
        annotation = _EafAnnotation(times, value, element.line, parent)
        self.by_id[element.get("ANNOTATION_ID")] = annotation
        return annotation

    def _aligned(self, annotation: _EafAnnotation) -> _EafAnnotation:
        """Follow references up to the annotation that has time slots of its own."""
        found = annotation
        for _ in range(_MAX_REFERENCES):
            if not found.parent:
                return found
            found = self.by_id.get(found.parent, found)
        raise self._error(annotation, "the annotation refers to one that is missing. Save the file again.")

    def _times(self, annotation: _EafAnnotation) -> Times:
        if times := self._aligned(annotation).times:
            return times
        raise self._error(annotation, "the annotation has no time. Align it with the media in ELAN.")

    def _error(self, at: XmlElement | _EafAnnotation, cause: str) -> InputError:
        return InputError(f"{self.name}, line {at.line}: {cause}")
