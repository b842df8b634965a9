"""Label Studio's JSON export of a `Paragraphs` task: the paragraphs are lines, and their regions spans."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from benchside.core.text import normalise
from benchside.formats.labels import LabelledSpan, label_names
from benchside.formats.lines import TranscriptLine, in_order
from benchside.formats.records import JsonRecord, records
from benchside.formats.transcript_document import TranscriptDocument, new_span, unique_spans

_LABELS = "paragraphlabels"


class _Paragraph(NamedTuple):
    """Offsets count in `typed`, which is the text as the file has it."""

    typed: str
    line: TranscriptLine

    def time_at(self, offset: int) -> float:
        start, end = self.line.start, self.line.end
        return round(start + (end - start) * offset / max(len(self.typed), 1), 3)


def is_label_studio(document: object) -> bool:
    match document:
        case [{"data": dict(), "annotations": list()}, *_] | {"data": dict(), "annotations": list()}:
            return True
    return False


def label_studio_from(document: object, name: str) -> TranscriptDocument:
    """Several tasks are read only as successive parts of one recording."""
    tasks = [JsonRecord(document, name)] if isinstance(document, dict) else records(document, name)
    lines: list[TranscriptLine] = []
    spans: list[LabelledSpan] = []
    notes: list[str] = []
    stretches = []
    for task in tasks:
        paragraphs = [_paragraph(row, len(lines) + place) for place, row in enumerate(_dialogue(task))]
        own = [each.line for each in paragraphs]
        lines += own
        stretches.append((min(line.start for line in own), max(line.end for line in own), task))
        spans += _spans(_regions(task, notes), paragraphs)
    for (_, end, _), (start, _, task) in pairwise(sorted(stretches, key=lambda each: each[0])):
        if start < end:
            raise task.error("this task's times overlap another's. Export each recording's task by itself.")
    said = in_order(line for line in lines if line.text)
    return TranscriptDocument("Label Studio", said, unique_spans(spans) or None, list(dict.fromkeys(notes)))


def _dialogue(task: JsonRecord) -> list[JsonRecord]:
    """The project's own configuration names the key."""
    data = task.record("data")
    for key in data.names():
        match data.get(key):
            case [{"text": _}, *_]:
                return data.records(key)
    raise data.error("there is no list of paragraphs with “text”. Export a task that uses <Paragraphs>.")


def _paragraph(row: JsonRecord, position: int) -> _Paragraph:
    if row.get("end") is None and row.get("duration") is not None:
        start = row.seconds("start")
        end = round(start + row.seconds("duration"), 6)
    else:
        start, end = row.interval()
    speaker = normalise(row.optional_text("author") or row.optional_text("speaker") or "") or None
    typed = row.text("text")
    return _Paragraph(typed, TranscriptLine(start, end, normalise(typed), speaker, source_id=str(position)))


def _regions(task: JsonRecord, notes: list[str]) -> list[JsonRecord]:
    done = [each for each in task.records("annotations") if each.get("was_cancelled") is not True]
    if not done:
        return []
    chosen = next((each for each in done if each.get("ground_truth") is True), done[-1])
    if len(done) > 1:
        which = "the ground truth" if chosen.get("ground_truth") is True else "the last"
        notes.append(f"A task has {len(done)} annotations, and only {which} is read.")
    results = chosen.records("result")
    regions = [each for each in results if str(each.get("type")).strip().lower() == _LABELS]
    if len(regions) < len(results):
        notes.append("Results other than paragraph labels are not read.")
    return regions


def _spans(regions: list[JsonRecord], paragraphs: list[_Paragraph]) -> Iterator[LabelledSpan]:
    """A region has a result for each group of labels that was used on it."""
    labels: dict[str, tuple[str, ...]] = {}
    for region in regions:
        value = region.record("value")
        span = _span(value, paragraphs)
        own_id = (region.optional_text("id") or "").strip() or span.id
        labels[own_id] = tuple(dict.fromkeys(labels.get(own_id, ()) + span.labels))
        yield replace(span, id=own_id, labels=labels[own_id])


def _span(value: JsonRecord, paragraphs: list[_Paragraph]) -> LabelledSpan:
    labels = label_names(",".join(value.texts(_LABELS)), value.place)
    if not labels:
        raise value.error(f"“{_LABELS}” is missing or empty. Give the region a label.")
    first, last = value.whole("start"), value.whole("end")
    if not first <= last < len(paragraphs):
        raise value.error(f"the task has no paragraphs {first} to {last}. Export it again with its data.")
    covered = paragraphs[first : last + 1]
    begin, stop, quote = _selection(value, covered)
    start, end = covered[0].time_at(begin), covered[-1].time_at(stop)
    line_ids = tuple(str(each.line.source_id) for each in covered)
    return replace(new_span(start, max(start, end), labels, quote), line_ids=line_ids)


def _selection(value: JsonRecord, covered: list[_Paragraph]) -> tuple[int, int, str]:
    """A browser counts UTF-16 units and a script counts characters. The region's own text shows which."""
    given = value.whole("startOffset"), value.whole("endOffset")
    readings = []
    for begin, stop in (
        (_characters(covered[0].typed, given[0]), _characters(covered[-1].typed, given[1])),
        given,
    ):
        texts = [each.typed for each in covered]
        texts[-1] = texts[-1][:stop]
        texts[0] = texts[0][begin:]
        readings.append((begin, min(stop, len(covered[-1].typed)), normalise(" ".join(texts))))
    shown = normalise(" ".join(value.texts("text")))
    reading = next((each for each in readings if each[2] == shown), readings[0])
    if not reading[2]:
        raise value.error(f"there are no words from offset {given[0]} to {given[1]}. Correct or remove it.")
    return reading


def _characters(text: str, units: int) -> int:
    return len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore"))
