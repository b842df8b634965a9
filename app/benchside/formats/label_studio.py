"""Label Studio's exports. In a `Paragraphs` task the paragraphs are lines, and their regions spans."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from benchside.core.text import normalise
from benchside.formats.label_studio_audio import read_audio_regions
from benchside.formats.label_studio_min import full_tasks, is_json_min
from benchside.formats.labels import LabelledSpan, label_names
from benchside.formats.lines import TranscriptLine, sort_by_start
from benchside.formats.overlaps import check_covered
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
    return is_json_min(document)


def label_studio_from(document: object, name: str) -> TranscriptDocument:
    notes: list[str] = []
    if is_json_min(document):
        tasks = full_tasks(document, name, notes)
    else:
        tasks = [JsonRecord(document, name)] if isinstance(document, dict) else records(document, name)
    if any(map(_paragraph_rows, tasks)):
        return _read_paragraph_tasks(tasks, name, notes)
    labelled = [(task, results) for task in tasks if (results := _chosen_results(task, notes))]
    if len(labelled) > 1:
        raise labelled[1][0].error("a second labelled task begins here. Export each recording's by itself.")
    task, results = labelled[0] if labelled else (tasks[0], [])
    return read_audio_regions(task, results, notes)


def _read_paragraph_tasks(tasks: list[JsonRecord], name: str, notes: list[str]) -> TranscriptDocument:
    """Several tasks are accepted only if they are successive parts of one recording."""
    lines: list[TranscriptLine] = []
    spans: list[LabelledSpan] = []
    task_times = []
    for task in tasks:
        if not (rows := _paragraph_rows(task)):
            raise task.error("there is no list of paragraphs with “text”, as other tasks have. Remove it.")
        paragraphs = [_read_paragraph(row, i) for i, row in enumerate(rows, len(lines))]
        task_lines = [each.line for each in paragraphs]
        lines += task_lines
        start, end = min(line.start for line in task_lines), max(line.end for line in task_lines)
        task_times.append((start, end, task))
        spans += _read_spans(_paragraph_regions(task, notes), paragraphs, name)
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
    return []


def _read_paragraph(row: JsonRecord, position: int) -> _Paragraph:
    if row.get("end") is None and row.get("duration") is not None:
        start = row.seconds("start")
        end = round(start + row.seconds("duration"), 6)
    else:
        start, end = row.interval()
    speaker = normalise(row.optional_text("author") or row.optional_text("speaker") or "") or None
    text = row.text("text")
    return _Paragraph(text, TranscriptLine(start, end, normalise(text), speaker, source_id=str(position)))


def _chosen_results(task: JsonRecord, notes: list[str]) -> list[JsonRecord]:
    annotations = [each for each in task.records("annotations") if each.get("was_cancelled") is not True]
    if not annotations:
        return []
    chosen = next((each for each in annotations if each.get("ground_truth") is True), annotations[-1])
    if len(annotations) > 1:
        which = "the ground truth" if chosen.get("ground_truth") is True else "the last"
        notes.append(f"A task has {len(annotations)} annotations, and only {which} is read.")
    return chosen.records("result")


def _paragraph_regions(task: JsonRecord, notes: list[str]) -> list[JsonRecord]:
    results = _chosen_results(task, notes)
    regions = [each for each in results if str(each.get("type")).strip().lower() == _LABELS_KEY]
    if len(regions) < len(results):
        notes.append("Results other than paragraph labels are not read.")
    return regions


def _read_spans(regions: list[JsonRecord], paragraphs: list[_Paragraph], name: str) -> list[LabelledSpan]:
    """A region has one result for each group of labels used on it, so labels are merged by region id."""
    values = [region.record("value") for region in regions]
    lengths = list(accumulate((len(each.raw_text) + 1 for each in paragraphs), initial=0))
    bounds = (_paragraph_range(value, len(paragraphs)) for value in values)
    check_covered(sum(lengths[each.stop] - lengths[each.start] for each in bounds), lengths[-1], name)
    spans: dict[str, LabelledSpan] = {}
    labels: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for region, value in zip(regions, values, strict=True):
        span = _read_span(value, paragraphs)
        span_id = (region.optional_text("id") or "").strip() or span.id
        spans[span_id] = span
        labels[span_id] |= dict.fromkeys(span.labels)
    return [replace(span, id=span_id, labels=tuple(labels[span_id])) for span_id, span in spans.items()]


def _paragraph_range(value: JsonRecord, count: int) -> slice:
    first, last = value.integer("start"), value.integer("end")
    if not first <= last < count:
        raise value.error(f"the task has no paragraphs {first} to {last}. Export it again with its data.")
    return slice(first, last + 1)


def _read_span(value: JsonRecord, paragraphs: list[_Paragraph]) -> LabelledSpan:
    labels = label_names(",".join(value.texts(_LABELS_KEY)), value.place)
    if not labels:
        raise value.error(f"“{_LABELS_KEY}” is missing or empty. Give the region a label.")
    covered = paragraphs[_paragraph_range(value, len(paragraphs))]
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
