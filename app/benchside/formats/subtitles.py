"""What the subtitle formats share: how cues become lines or labelled spans."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from html.entities import html5

from benchside.core.errors import InputError
from benchside.formats.cues import ZERO_WIDTH, SubtitleCue, resembles_timing
from benchside.formats.labels import LabelledSpan, label_name, label_names
from benchside.formats.lines import TranscriptLine, backward_note, locate_words, sort_and_number
from benchside.formats.repeated_cues import is_rolling, merge_highlights, unroll
from benchside.formats.speaker_names import begins_with_name, opening_names, with_speakers
from benchside.formats.transcript_document import TranscriptDocument, new_span, unique_spans

ENTITY = re.compile(r"&(?:(\w{2,30};)|#\d{1,7};|#[xX][\da-fA-F]{1,6};)")
# People and editors leave spaces in these, as in `</ i>`. “a < b > c” is no tag.
STYLE_TAG = r"<(?: ?/ ?)?(?:[bius]|em|strong|(?:font|span)(?: [^<>]{0,300})?) ?>|< i ?>"
LINE_BREAK = r"<br ?/?>"

_LABEL_TAGS = re.compile(r"#\S+( #\S+)*")


def interpret_cues(
    format_name: str,
    cues: list[SubtitleCue],
    notes: list[str],
    strip_markup: Callable[[str], str],
    read_lines: Callable[[SubtitleCue], Iterable[TranscriptLine]],
) -> TranscriptDocument:
    """Read the cues as labelled spans if each begins with labels, and otherwise as transcript lines."""
    if all(cue.rows and _is_label_row(cue.rows[0], strip_markup) for cue in cues):
        spans = unique_spans(_read_span(cue, strip_markup) for cue in cues)
        return TranscriptDocument(format_name, spans=spans, notes=notes)
    if len(merged := merge_highlights(cues, strip_markup)) < len(cues):
        notes.append("The captions highlight one word at a time, so each line is read once, with word times.")
    notes += backward_note([cue.place for cue in merged if cue.end < cue.start])
    cues = [replace(cue, end=cue.start) if cue.end < cue.start else cue for cue in merged]
    cues.sort(key=lambda cue: cue.start)
    if is_rolling(cues, strip_markup):
        cues = list(unroll(cues, strip_markup))
        notes.append("The captions roll, so each repeated line is read once.")
    spoken = [
        (_with_words(line, cue), cue.rows[0].startswith(ZERO_WIDTH))
        for cue in _split_at_names(cues, strip_markup)
        for line in read_lines(cue)
        if line.text
    ]
    lines = sort_and_number(line for line in with_speakers(spoken, notes) if line.text)
    return TranscriptDocument(format_name, lines, notes=notes)


def label_row(span: LabelledSpan) -> str:
    return " ".join(f"#{label}" for label in span.labels)


def escape_text(row: str) -> str:
    """Keep text that has no speaker from being read back as a speaker's name, labels or times."""
    misread = begins_with_name(row) or _LABEL_TAGS.match(row) or resembles_timing(row)
    return ZERO_WIDTH + row if misread else row


def decode_entities(text: str) -> str:
    """`html.unescape` alone would also change words that only begin like an entity, as in “&notes;”."""
    return ENTITY.sub(lambda it: it[0] if it[1] and it[1] not in html5 else html.unescape(it[0]), text)


def _is_label_row(row: str, strip_markup: Callable[[str], str]) -> bool:
    tags = strip_markup(row).split()
    return bool(_LABEL_TAGS.fullmatch(row)) and all(tag[1:] == label_name(tag[1:]) for tag in tags)


def _read_span(cue: SubtitleCue, strip_markup: Callable[[str], str]) -> LabelledSpan:
    labels = label_names(",".join(tag[1:] for tag in strip_markup(cue.rows[0]).split()), cue.place)
    if not labels:
        raise InputError(f"{cue.place}: the cue names no label. Begin it with one, such as #PLAN.")
    if cue.end < cue.start:
        start, end = cue.written_times
        raise InputError(f"{cue.place}: the cue ends ({end}) before it starts ({start}). Correct one.")
    return new_span(cue.start, cue.end, labels, strip_markup(" ".join(cue.rows[1:])))


def _with_words(line: TranscriptLine, cue: SubtitleCue) -> TranscriptLine:
    if not cue.words or line.words:
        return line
    return replace(line, words=locate_words(cue.words, line.text, (cue.start, cue.end)))


def _split_at_names(cues: list[SubtitleCue], strip_markup: Callable[[str], str]) -> Iterator[SubtitleCue]:
    """A second speaker may begin on a later row of a cue. The name must be one that begins some cue."""
    if not any(":" in row for cue in cues for row in cue.rows[1:]):
        yield from cues
        return
    known = set().union(*(opening_names(strip_markup(cue.rows[0])) for cue in cues if cue.rows))
    for cue in cues:
        later = [n for n, row in enumerate(cue.rows) if n and known & opening_names(strip_markup(row))]
        for first, stop in zip([0, *later], [*later, len(cue.rows)], strict=True):
            yield replace(cue, rows=cue.rows[first:stop]) if later else cue
