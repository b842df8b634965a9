"""Writes ELAN's `.eaf`: a tier for each speaker, with their words under it, or a tier for each label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from heapq import heappop, heappush
from itertools import pairwise
from mimetypes import guess_type
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from benchside.core.times import milliseconds
from benchside.formats.eaf import ROOT_TAG
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.tiers import DEFAULT_TIER, LINE_TYPE, NOTE_TYPE, SPAN_TYPE, WORD_TYPE

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_INCLUDED_IN = "Included_In"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Interval(NamedTuple):
    start_ms: int
    end_ms: int
    value: str
    words: tuple["_Interval", ...] = ()
    note: str = ""


def write_eaf_lines(lines: Iterable[TranscriptLine], media: str = "") -> bytes:
    by_speaker = defaultdict(list)
    for line in (line for line in lines if line.text):
        interval = _Interval(
            milliseconds(line.start), milliseconds(line.end), line.text, _word_intervals(line)
        )
        by_speaker[line.who].append(interval)
    builder = _EafBuilder(media)
    for speaker, intervals in by_speaker.items():
        for tier in _split_overlaps(intervals):
            participant = {"PARTICIPANT": speaker} if speaker else {}
            name = builder.add_tier(speaker or DEFAULT_TIER, LINE_TYPE, tier, participant)
            if words := [word for interval in tier for word in interval.words]:
                builder.add_tier(f"words@{name}", WORD_TYPE, words, participant | {"PARENT_REF": name})
    return builder.finish()


def write_eaf_spans(spans: Iterable[LabelledSpan], media: str = "") -> bytes:
    by_label = defaultdict(list)
    for span in spans:
        interval = _Interval(milliseconds(span.start), milliseconds(span.end), span.text, note=span.note)
        for label in span.labels:
            by_label[label].append(interval)
    builder = _EafBuilder(media)
    for label, intervals in by_label.items():
        for tier in _split_overlaps(intervals):
            name = builder.add_tier(label, SPAN_TYPE, tier, {})
            if notes := [each._replace(value=each.note) for each in tier if each.note]:
                builder.add_tier(f"notes@{name}", NOTE_TYPE, notes, {"PARENT_REF": name})
    return builder.finish()


def _word_intervals(line: TranscriptLine) -> tuple[_Interval, ...]:
    """Return no words unless they follow each other within the line, as ELAN requires."""
    words = [
        _Interval(milliseconds(start), milliseconds(end), line.text[a:b]) for a, b, start, end in line.words
    ]
    times = [milliseconds(line.start), *(time for word in words for time in word[:2]), milliseconds(line.end)]
    return tuple(words) if all(a <= b for a, b in pairwise(times)) else ()


def _split_overlaps(intervals: list[_Interval]) -> list[list[_Interval]]:
    """Spread the intervals over several tiers where needed, since those of one tier cannot overlap."""
    tiers: list[list[_Interval]] = []
    busy: list[tuple[int, int]] = []  # when each tier is free again, and its number
    free: list[int] = []
    for interval in sorted(intervals, key=lambda interval: interval.start_ms):
        while busy and busy[0][0] <= interval.start_ms:
            heappush(free, heappop(busy)[1])
        if not free:
            free.append(len(tiers))
            tiers.append([])
        number = heappop(free)
        tiers[number].append(interval)
        heappush(busy, (interval.end_ms, number))
    return tiers


def _media_attributes(media: str) -> dict[str, str]:
    """ELAN looks beside the `.eaf` when the full address fails. It does not percent-encode either one."""
    name = re.split(r"[/\\]", media)[-1]
    mime_type = guess_type(name)[0] or "video/*"
    return {"MEDIA_URL": f"file:///{name}", "RELATIVE_MEDIA_URL": f"./{name}", "MIME_TYPE": mime_type}


class _EafBuilder:
    def __init__(self, media: str) -> None:
        today = datetime.now(UTC).strftime("%Y-%m-%dT00:00:00Z")
        self.root = Element(ROOT_TAG, dict(AUTHOR="", DATE=today, FORMAT="3.0", VERSION="3.0", **_SCHEMA))
        self.header = SubElement(self.root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        if media:
            SubElement(self.header, "MEDIA_DESCRIPTOR", _media_attributes(media))
        self.time_order = SubElement(self.root, "TIME_ORDER")
        self.name_counts: Counter[str] = Counter()
        self.bounds: list[tuple[int, Element, str]] = []

    def add_tier(
        self, name: str, type_id: str, intervals: list[_Interval], attributes: dict[str, str]
    ) -> str:
        """Add a tier and return its name, which gets a number if it is already taken."""
        tier_id = name
        while tier_id in self.name_counts:
            self.name_counts[name] += 1
            tier_id = f"{name} ({self.name_counts[name]})"
        self.name_counts[tier_id] = 1
        tier = SubElement(self.root, "TIER", attributes, LINGUISTIC_TYPE_REF=type_id, TIER_ID=tier_id)
        for interval in intervals:
            number = len(self.bounds) // 2 + 1
            wrapper = SubElement(tier, "ANNOTATION")
            aligned = SubElement(wrapper, "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{number}")
            SubElement(aligned, "ANNOTATION_VALUE").text = interval.value
            self.bounds.append((interval.start_ms, aligned, "TIME_SLOT_REF1"))
            self.bounds.append((interval.end_ms, aligned, "TIME_SLOT_REF2"))
        return tier_id

    def finish(self) -> bytes:
        self.bounds.sort(key=lambda bound: bound[0])
        for number, (time, aligned, attribute) in enumerate(self.bounds, 1):
            SubElement(self.time_order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
            aligned.set(attribute, f"ts{number}")
        SubElement(self.header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(self.bounds) // 2)
        for type_id in (LINE_TYPE, WORD_TYPE, SPAN_TYPE, NOTE_TYPE):
            rule = {"CONSTRAINTS": _INCLUDED_IN} if type_id in (WORD_TYPE, NOTE_TYPE) else {}
            SubElement(self.root, "LINGUISTIC_TYPE", rule, LINGUISTIC_TYPE_ID=type_id, TIME_ALIGNABLE="true")
        SubElement(self.root, "CONSTRAINT", STEREOTYPE=_INCLUDED_IN, DESCRIPTION="Within the parent's time")
        indent(self.root)
        text = _NOT_XML.sub("", tostring(self.root, "unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
