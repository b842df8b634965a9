"""Label Studio's JSON export of a `Paragraphs` task: the paragraphs are lines, and their regions spans."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from benchside.core.text import normalise
from benchside.formats.labels import LabelledSpan, label_names
from benchside.formats.lines import TranscriptLine, sort_by_start
from benchside.formats.records import JsonRecord, records
from benchside.formats.transcript_document import TranscriptDocument, new_span, unique_spans

_LABELS_KEY = "paragraphlabels"


class _Paragraph(NamedTuple):
    """Label Studio's offsets count in `raw_text`, which is not normalised."""

    raw_text: str
    line: TranscriptLine

    def time_at(self, offset: int) -> float:
        start, end = self.line.start, self.line.end
        return round(start + (end - start) * offset / max(len(self.raw_text), 1), 3)


def is_label_studio(document: object) -> bool:
    match document:
        case [{"data": dict(), "annotations": list()}, *_] | {"data": dict(), "annotations": list()}:
            return True
    return False


def label_studio_from(document: object, name: str) -> TranscriptDocument:
    """Several tasks are accepted only if they are successive parts of one recording."""
    tasks = [JsonRecord(document, name)] if isinstance(document, dict) else records(document, name)
    lines: list[TranscriptLine] = []
    spans: list[LabelledSpan] = []
    notes: list[str] = []
    task_times = []
    for task in tasks:
        paragraphs = [_read_paragraph(row, i) for i, row in enumerate(_paragraph_rows(task), len(lines))]
        task_lines = [each.line for each in paragraphs]
        lines += task_lines
        start, end = min(line.start for line in task_lines), max(line.end for line in task_lines)
        task_times.append((start, end, task))
        spans += _read_spans(_read_regions(task, notes), paragraphs)
    for (_, end, _), (start, _, task) in pairwise(sorted(task_times, key=lambda each: each[0])):
        if start < end:
            raise task.error("this task's times overlap another's. Export each recording's task by itself.")
    spoken = sort_by_start(line for line in lines if line.text)
    return TranscriptDocument("Label Studio", spoken, unique_spans(spans) or None, list(dict.fromkeys(notes)))


def _paragraph_rows(task: JsonRecord) -> list[JsonRecord]:
    """The key of the paragraphs is chosen in each Label Studio project, so it is found by its shape."""
    data = task.record("data")
    for key in data.names():
        match data.get(key):
            case [{"text": _}, *_]:
                return data.records(key)
    raise data.error("there is no list of paragraphs with “text”. Export a task that uses <Paragraphs>.")


def _read_paragraph(row: JsonRecord, position: int) -> _Paragraph:
    if row.get("end") is None and row.get("duration") is not None:
        start = row.seconds("start")
        end = round(start + row.seconds("duration"), 6)
    else:
        start, end = row.interval()
    speaker = normalise(row.optional_text("author") or row.optional_text("speaker") or "") or None
    text = row.text("text")
    return _Paragraph(text, TranscriptLine(start, end, normalise(text), speaker, source_id=str(position)))


def _read_regions(task: JsonRecord, notes: list[str]) -> list[JsonRecord]:
    annotations = [each for each in task.records("annotations") if each.get("was_cancelled") is not True]
    if not annotations:
        return []
    chosen = next((each for each in annotations if each.get("ground_truth") is True), annotations[-1])
    if len(annotations) > 1:
        which = "the ground truth" if chosen.get("ground_truth") is True else "the last"
        notes.append(f"A task has {len(annotations)} annotations, and only {which} is read.")
    results = chosen.records("result")
    regions = [each for each in results if str(each.get("type")).strip().lower() == _LABELS_KEY]
    if len(regions) < len(results):
        notes.append("Results other than paragraph labels are not read.")
    return regions


def _read_spans(regions: list[JsonRecord], paragraphs: list[_Paragraph]) -> Iterator[LabelledSpan]:
    """A region has one result for each group of labels used on it, so labels are merged by region id."""
    labels: dict[str, tuple[str, ...]] = {}
    for region in regions:
        value = region.record("value")
        span = _read_span(value, paragraphs)
        span_id = (region.optional_text("id") or "").strip() or span.id
        labels[span_id] = tuple(dict.fromkeys(labels.get(span_id, ()) + span.labels))
        yield replace(span, id=span_id, labels=labels[span_id])


def _read_span(value: JsonRecord, paragraphs: list[_Paragraph]) -> LabelledSpan:
    labels = label_names(",".join(value.texts(_LABELS_KEY)), value.place)
    if not labels:
        raise value.error(f"“{_LABELS_KEY}” is missing or empty. Give the region a label.")
    first, last = value.integer("start"), value.integer("end")
    if not first <= last < len(paragraphs):
        raise value.error(f"the task has no paragraphs {first} to {last}. Export it again with its data.")
    covered = paragraphs[first : last + 1]
    begin, stop, quote = _read_selection(value, covered)
    start, end = covered[0].time_at(begin), covered[-1].time_at(stop)
    line_ids = tuple(str(each.line.source_id) for each in covered)
    return replace(new_span(start, max(start, end), labels, quote), line_ids=line_ids)


def _read_selection(value: JsonRecord, covered: list[_Paragraph]) -> tuple[int, int, str]:
    """Return the offsets and the quote. Offsets count UTF-16 units or characters: the quote shows which."""
    first, last = value.integer("startOffset"), value.integer("endOffset")
    as_utf16 = _utf16_to_index(covered[0].raw_text, first), _utf16_to_index(covered[-1].raw_text, last)
    readings = []
    for begin, stop in (as_utf16, (first, last)):
        texts = [paragraph.raw_text for paragraph in covered]
        texts[-1] = texts[-1][:stop]
        texts[0] = texts[0][begin:]
        readings.append((begin, min(stop, len(covered[-1].raw_text)), normalise(" ".join(texts))))
    quote = normalise(" ".join(value.texts("text")))
    reading = next((reading for reading in readings if reading[2] == quote), readings[0])
    if not reading[2]:
        raise value.error(f"there are no words from offset {first} to {last}. Correct or remove it.")
    return reading


def _utf16_to_index(text: str, units: int) -> int:
    return len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore"))
