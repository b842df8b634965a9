"""Reading ELAN's `.eaf`. A tier is a speaker's lines, their words, one label's spans, or a row of labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.columns import TITLES_BY_ROLE
from benchside.formats.labels import METHOD_LABELS, LabelledSpan, label_name, label_names
from benchside.formats.lines import Times, TranscriptLine, placed_words, sort_and_number
from benchside.formats.transcript_document import LineIndex, TranscriptDocument, new_span, unique_spans
from benchside.formats.xmlfile import Element, parse_xml

ROOT = "ANNOTATION_DOCUMENT"
# The types of the tiers that Benchside writes. A tier of spans is named after its label.
LINE_TYPE, WORD_TYPE, SPAN_TYPE = "benchside-line", "benchside-word", "benchside-span"
NOBODY = "default"  # ELAN's name for a new file's tier

_OVERFLOW = re.compile(r" \(\d+\)$")  # annotations that overlap need tiers of their own
_SUBDIVISIONS = ("Included_In", "Time_Subdivision")
_MOST_REFERENCES = 50
_USES = {"speakers": "read as speakers", "labels": "read as labels", "other": "that are not read"}


class _Annotation(NamedTuple):
    times: Times | None
    value: str
    line: int
    parent: str = ""  # the id of the one whose times it takes


@dataclass
class _Tier:
    element: Element
    kind: Element
    annotations: list[_Annotation]

    @property
    def name(self) -> str:
        name = normalise(self.element.get("TIER_ID"))
        return _OVERFLOW.sub("", name) if self.type in (LINE_TYPE, SPAN_TYPE) else name

    @property
    def type(self) -> str:
        return self.kind.get("LINGUISTIC_TYPE_ID")

    @property
    def speaker(self) -> str | None:
        return normalise(self.element.get("PARTICIPANT")) or (None if self.name == NOBODY else self.name)

    @property
    def is_one_label(self) -> bool:
        return self.type == SPAN_TYPE or label_name(self.name) in METHOD_LABELS

    @property
    def holds_labels(self) -> bool:
        called = re.findall(r"[a-z]+", f"{self.name} {self.type}".lower())
        if self.kind.get("CONTROLLED_VOCABULARY_REF"):
            return True
        values = (label_name(each.value) for each in self.annotations if each.value)
        return bool(set(called) & set(TITLES_BY_ROLE["label"])) or all(
            value in METHOD_LABELS for value in values
        )


def is_eaf(text: str) -> bool:
    return text.lstrip().startswith("<") and f"<{ROOT}" in text[:4096]


def read_eaf(text: str, name: str) -> TranscriptDocument:
    document = _Document(parse_xml(text, name), name)
    uses: defaultdict[str, list[_Tier]] = defaultdict(list)
    for tier in document.tiers:
        uses[_use(tier)].append(tier)
    lines = sort_and_number(line for tier in uses["speakers"] for line in document.lines(tier, uses["words"]))
    speech = LineIndex(lines)
    spans = unique_spans(map(speech.with_line_ids, document.spans(uses["labels"], speech)))
    notes = [
        f"Tiers {said}: {', '.join(dict.fromkeys(f'“{tier.name}”' for tier in uses[use]))}."
        for use, said in _USES.items()
        if uses[use]
    ]
    if any(tier.type != LINE_TYPE for tier in uses["speakers"][1:]):
        notes.append("If one of those speakers is a tier of labels, put “codes” in its name.")
    return TranscriptDocument("ELAN", lines, spans or None, notes)


def _use(tier: _Tier) -> str:
    filled = any(each.value for each in tier.annotations)
    if tier.type not in (LINE_TYPE, WORD_TYPE) and (tier.is_one_label or (filled and tier.holds_labels)):
        return "labels"
    if not filled:
        return "empty"
    if not tier.element.get("PARENT_REF"):
        return "speakers"
    return "words" if tier.kind.get("CONSTRAINTS") in _SUBDIVISIONS else "other"


class _Document:
    def __init__(self, root: Element, name: str) -> None:
        self.name = name
        origin = self._origin(root)
        self.slots = {
            slot.get("TIME_SLOT_ID"): self._seconds(slot, "TIME_VALUE", origin)
            for order in root.all("TIME_ORDER")
            for slot in order.children
        }
        self.by_id: dict[str, _Annotation] = {}
        kinds = {kind.get("LINGUISTIC_TYPE_ID"): kind for kind in root.all("LINGUISTIC_TYPE")}
        self.tiers = []
        for tier in root.all("TIER"):
            type_id = tier.get("LINGUISTIC_TYPE_REF")
            kind = kinds.get(type_id) or Element("", {"LINGUISTIC_TYPE_ID": type_id}, 0)
            own = [self._annotation(each) for wrapper in tier.children for each in wrapper.children]
            self.tiers.append(_Tier(tier, kind, own))

    def lines(self, tier: _Tier, word_tiers: list[_Tier]) -> Iterator[TranscriptLine]:
        own = (each for each in word_tiers if each.element.get("PARENT_REF") == tier.element.get("TIER_ID"))
        words = next((each.annotations for each in own), [])
        timed = LineIndex(
            sort_and_number(TranscriptLine(*each.times, each.value) for each in words if each.times)
        )
        speaker = tier.speaker
        for each in tier.annotations:
            if each.value:
                times = self._times(each)
                spoken = [(word.text, (word.start, word.end)) for word in timed.lines(*times) if word.text]
                yield TranscriptLine(
                    *times, each.value, speaker, words=placed_words(spoken, each.value, times)
                )

    def spans(self, tiers: list[_Tier], speech: LineIndex) -> Iterator[LabelledSpan]:
        """Annotations with the same times and words are one span with several labels."""
        merged: defaultdict[tuple[Times, str], dict[str, None]] = defaultdict(dict)
        remarks: dict[tuple[Times, str], dict[str, str]] = {}
        for tier in tiers:
            is_one_label, is_ours = tier.is_one_label, tier.type == SPAN_TYPE
            for each in tier.annotations:
                typed = tier.name if is_one_label else each.value
                labels = label_names(typed, f"{self.name}, line {each.line}")
                if not labels:
                    continue
                times = self._times(each)
                if is_ours:
                    quote = each.value
                elif each.parent:
                    quote = self._aligned(each).value
                else:
                    quote = speech.words(*times) or (each.value if is_one_label else "")
                merged[times, quote] |= dict.fromkeys(labels)
                if is_one_label and each.value not in ("", quote) and label_name(each.value) not in labels:
                    remarks[times, quote] = {"note": each.value}
        return (
            replace(new_span(*times, tuple(labels), quote), extra=remarks.get((times, quote), {}))
            for (times, quote), labels in merged.items()
        )

    def _origin(self, root: Element) -> float:
        """Milliseconds of the media that come before ELAN's zero."""
        for header in root.all("HEADER"):
            if header.get("TIME_UNITS") not in ("", "milliseconds"):
                raise self._error(header.line, "times are in frames. Save the file again with a recent ELAN.")
            for media in header.all("MEDIA_DESCRIPTOR"):
                return 1000 * (self._seconds(media, "TIME_ORIGIN", 0) or 0)
        return 0

    def _seconds(self, element: Element, attribute: str, origin: float) -> float | None:
        if not (typed := element.get(attribute)):
            return None
        seconds = parse_seconds((int(typed) + origin) / 1000) if re.fullmatch("[0-9]{1,12}", typed) else None
        if seconds is None:
            raise self._error(element.line, f"“{typed[:30]}” is not a time. Write whole milliseconds.")
        return seconds

    def _annotation(self, element: Element) -> _Annotation:
        value = normalise(" ".join(each.text for each in element.children))
        parent, times = element.get("ANNOTATION_REF"), None
        if not parent:
            slots = element.get("TIME_SLOT_REF1"), element.get("TIME_SLOT_REF2")
            if missing := [slot for slot in slots if slot not in self.slots]:
                raise self._error(
                    element.line, f"the time slot “{missing[0]}” is missing. Save the file again."
                )
            start, end = (self.slots[slot] for slot in slots)
            times = None if start is None or end is None else (start, end)
        if times and times[1] < times[0]:
            raise self._error(element.line, "the annotation ends before it starts. Correct it in ELAN.")
        annotation = _Annotation(times, value, element.line, parent)
        self.by_id[element.get("ANNOTATION_ID")] = annotation
        return annotation

    def _aligned(self, annotation: _Annotation) -> _Annotation:
        found = annotation
        for _ in range(_MOST_REFERENCES):
            if not found.parent:
                return found
            found = self.by_id.get(found.parent, found)
        raise self._error(
            annotation.line, "the annotation refers to one that is missing. Save the file again."
        )

    def _times(self, annotation: _Annotation) -> Times:
        if times := self._aligned(annotation).times:
            return times
        raise self._error(annotation.line, "the annotation has no time. Align it with the media in ELAN.")

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")
