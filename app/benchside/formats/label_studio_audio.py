"""Label Studio's audio regions. Their labels make spans, and the words typed into them make lines."""

import re
from dataclasses import dataclass, field, replace

from benchside.core.text import normalise
from benchside.formats.labels import LabelledSpan, label_names
from benchside.formats.lines import Times, TranscriptLine, sort_and_number
from benchside.formats.overlaps import check_overlaps
from benchside.formats.records import JsonRecord
from benchside.formats.transcript_document import LineIndex, TranscriptDocument, new_span, unique_spans

_SPEAKER = re.compile(r"speaker([ _-]?\d+|[ _-]\w+)?|speakers", re.IGNORECASE)
_MEDIA = re.compile(r"audio|video|\.(wav|mp[34]|m4a|flac|og[ag]|opus|aac|aiff?|webm|mov)\b", re.IGNORECASE)


@dataclass
class _Region:
    """A region has one result for each control that was used on it."""

    id: str
    times: Times
    place: str
    labels: dict[str, None] = field(default_factory=dict)
    speakers: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return normalise(" ".join(self.texts))


def read_audio_regions(task: JsonRecord, results: list[JsonRecord], notes: list[str]) -> TranscriptDocument:
    timed = [result for result in results if _is_timed(result)]
    if not timed:
        raise task.error(
            "there are no audio regions, and no paragraphs with “text”. "
            "Export a labelled task that uses <Audio> or <Paragraphs>."
        )
    if len(timed) < len(results):
        notes.append("Results other than the labels and words of timed regions are not read.")
    regions = _merge(timed, _has_media(task))
    lines = sort_and_number(
        TranscriptLine(*region.times, region.text, next(iter(region.speakers), None))
        for region in regions
        if region.text
    )
    spans = [span for region in regions if (span := _span(region))]
    check_overlaps(lines, [(span.start, span.end) for span in spans], task.place)
    spans = unique_spans(map(LineIndex(lines).with_line_ids, spans))
    return TranscriptDocument("Label Studio", lines, spans or None, list(dict.fromkeys(notes)))


def _is_timed(result: JsonRecord) -> bool:
    value = result.get("value")
    return result.get("type") in ("labels", "textarea") and isinstance(value, dict) and "start" in value


def _has_media(task: JsonRecord) -> bool:
    data = task.record("data")
    return any(_MEDIA.search(f"{key} {str(data.get(key))[:2000]}") for key in data.names())


def _merge(results: list[JsonRecord], has_media: bool) -> list[_Region]:
    regions: dict[tuple[str, Times], _Region] = {}
    for result in results:
        value, is_words = result.record("value"), result.get("type") == "textarea"
        # Labels on a text have a start and an end too, which count characters.
        is_whole = all(isinstance(value.get(key), int) for key in ("start", "end"))
        if (not is_words and isinstance(value.get("text"), str)) or (is_whole and not has_media):
            raise value.error("this region is a stretch of text, and has no times. Export an <Audio> task.")
        key = (result.optional_text("id") or "").strip(), value.interval()
        region = regions.setdefault(key, _Region(*key, value.place))
        if is_words:
            region.texts += value.texts("text")
        names_speakers = _SPEAKER.fullmatch(result.optional_text("from_name") or "")
        for label in map(normalise, [] if is_words else value.texts("labels")):
            if names_speakers or _SPEAKER.fullmatch(label):
                region.speakers.append(label)
            else:
                region.labels |= dict.fromkeys(label_names(label, value.place))
    return list(regions.values())


def _span(region: _Region) -> LabelledSpan | None:
    """A speaker's name is a label only where there are no words for it to go with."""
    unspoken = "" if region.text else ",".join(region.speakers)
    if not (labels := tuple(region.labels) or label_names(unspoken, region.place)):
        return None
    span = new_span(*region.times, labels, region.text)
    return replace(span, id=region.id or span.id)
