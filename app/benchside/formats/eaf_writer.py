"""Writing ELAN's `.eaf`: a tier for each speaker, with their words under it, or a tier for each label."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import chain, count, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from benchside.core.times import milliseconds
from benchside.formats.eaf import LINE_TYPE, NOBODY, ROOT, SPAN_TYPE, WORD_TYPE
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_WITHIN = "Included_In"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Mark(NamedTuple):
    """Times are milliseconds."""

    start: int
    end: int
    value: str
    words: tuple["_Mark", ...] = ()


def write_eaf_lines(lines: Iterable[TranscriptLine]) -> bytes:
    marks = defaultdict(list)
    for line in (line for line in lines if line.text):
        mark = _Mark(milliseconds(line.start), milliseconds(line.end), line.text, _words(line))
        marks[line.who].append(mark)
    document = _Document()
    for who, own in marks.items():
        for row in _rows(own):
            person = {"PARTICIPANT": who} if who else {}
            tier = document.add(who or NOBODY, LINE_TYPE, row, person)
            if words := [word for mark in row for word in mark.words]:
                document.add(f"words@{tier}", WORD_TYPE, words, person | {"PARENT_REF": tier})
    return document.finish()


def write_eaf_spans(spans: Iterable[LabelledSpan]) -> bytes:
    marks = defaultdict(list)
    for span in spans:
        for label in span.labels:
            marks[label].append(_Mark(milliseconds(span.start), milliseconds(span.end), span.text))
    document = _Document()
    for label, own in marks.items():
        for row in _rows(own):
            document.add(label, SPAN_TYPE, row, {})
    return document.finish()


def _words(line: TranscriptLine) -> tuple[_Mark, ...]:
    """None, unless they follow each other within the line, as ELAN requires."""
    words = [_Mark(milliseconds(start), milliseconds(end), line.text[a:b]) for a, b, start, end in line.words]
    times = [milliseconds(line.start), *(time for word in words for time in word[:2]), milliseconds(line.end)]
    return tuple(words) if all(a <= b for a, b in pairwise(times)) else ()


def _rows(marks: list[_Mark]) -> list[list[_Mark]]:
    """The annotations of one tier cannot overlap."""
    rows: list[list[_Mark]] = []
    for mark in sorted(marks, key=lambda mark: mark.start):
        if row := next((row for row in rows if row[-1].end <= mark.start), None):
            row.append(mark)
        else:
            rows.append([mark])
    return rows


class _Document:
    def __init__(self) -> None:
        today = datetime.now(UTC).strftime("%Y-%m-%dT00:00:00Z")
        self.root = Element(ROOT, {"AUTHOR": "", "DATE": today, "FORMAT": "3.0", "VERSION": "3.0", **_SCHEMA})
        self.header = SubElement(self.root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        self.order = SubElement(self.root, "TIME_ORDER")
        self.names: set[str] = set()
        self.bounds: list[tuple[int, Element, str]] = []

    def add(self, wanted: str, kind: str, marks: list[_Mark], attributes: dict[str, str]) -> str:
        """Return the tier's name."""
        candidates = chain([wanted], (f"{wanted} ({number})" for number in count(2)))
        name = next(candidate for candidate in candidates if candidate not in self.names)
        self.names.add(name)
        tier = SubElement(self.root, "TIER", attributes, LINGUISTIC_TYPE_REF=kind, TIER_ID=name)
        for mark in marks:
            number = len(self.bounds) // 2 + 1
            wrapper = SubElement(tier, "ANNOTATION")
            aligned = SubElement(wrapper, "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{number}")
            SubElement(aligned, "ANNOTATION_VALUE").text = mark.value
            self.bounds += [(mark.start, aligned, "TIME_SLOT_REF1"), (mark.end, aligned, "TIME_SLOT_REF2")]
        return name

    def finish(self) -> bytes:
        for number, (time, aligned, side) in enumerate(sorted(self.bounds, key=lambda bound: bound[0]), 1):
            SubElement(self.order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
            aligned.set(side, f"ts{number}")
        SubElement(self.header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(self.bounds) // 2)
        for kind in (LINE_TYPE, WORD_TYPE, SPAN_TYPE):
            within = {"CONSTRAINTS": _WITHIN} if kind == WORD_TYPE else {}
            SubElement(self.root, "LINGUISTIC_TYPE", within, LINGUISTIC_TYPE_ID=kind, TIME_ALIGNABLE="true")
        SubElement(self.root, "CONSTRAINT", STEREOTYPE=_WITHIN, DESCRIPTION="Within the parent's time")
        indent(self.root)
        text = _NOT_XML.sub("", tostring(self.root, "unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
