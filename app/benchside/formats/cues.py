"""What SRT and WebVTT share: timed blocks of text (cues), and the speakers and labels within them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import text_lines
from benchside.formats.labels import LabelledSpan, label_name, label_names
from benchside.formats.lines import TranscriptLine, Word, sort_and_number
from benchside.formats.transcript_document import TranscriptDocument, new_span, unique_spans

# Writers insert this to keep words from being read as markup. Players hide it, and reading drops it.
ZERO_WIDTH = "\u200b"

_TIME = r"-?\d+:[\d:.,]{1,20}"
_TIMING = re.compile(rf"({_TIME}) ?(?:-{{1,3}}|[–—]) ?> ?({_TIME})(?: (?!\d).*)?")
_LIKE_TIMING = re.compile(
    r"\d+:\d\S{0,20} ?-+ ?>|.{0,30}--> ?\d+:\d|\d\d:\d\d:\d\d[,.]\d{3}( -+.*)?$"
    r"|\d+[:.]\d\d[:.]\d\d[,.]\d{3}\W{1,6}\d+[:.]\d\d"
)
_COMMENT_START = re.compile(r"NOTE( |$)|(STYLE|REGION)$")
_BRACKETED_NAME = re.compile(r"\[(.{1,100}?)\]:(?: |$)")  # WhisperX writes “[Name]: words”.
# Zoom writes “Name: words”.
_BARE_NAME = re.compile(r"(?:>> ?)?(?!\d+:)([^\s:?!\u200b]{1,40}(?: [^\s:?!]{1,40}){0,8}):(?: |$)")
_LABEL_TAGS = re.compile(r"#\S+( #\S+)*")
_FLASH_SECONDS = 0.05  # In rolling captions, a cue shorter than this only repeats the last row.


@dataclass
class SubtitleCue:
    """`rows` are the cue's lines of text, with their markup still in them."""

    start: float
    end: float
    place: str
    id: str = ""
    rows: list[str] = field(default_factory=list)


def has_cues(text: str) -> bool:
    return any(_LIKE_TIMING.match(normalise(line)) for line in text.lstrip()[:4096].split("\n", 20)[:20])


def read_cues(text: str, name: str, *, skip_comments: bool = False) -> list[SubtitleCue]:
    """A cue runs from its times to the next cue's, so missing and doubled blank lines do no harm."""
    cues: list[SubtitleCue] = []
    rows: list[tuple[int, str]] = []
    has_numbers = False
    for number, row in _content_rows(text, name, skip_comments):
        cleaned = normalise(row)
        if not (timing := _TIMING.fullmatch(cleaned)) or ZERO_WIDTH in row:
            if _LIKE_TIMING.match(cleaned) and ZERO_WIDTH not in row:
                raise _timing_error(cleaned, f"{name}, line {number}")
            rows.append((number, row))
            continue
        cue = _new_cue(timing, f"{name}, line {number}")
        previous_row = normalise(rows[-1][1]) if rows else ""
        has_numbers = has_numbers if cues else previous_row.isdecimal()
        has_own_id = bool(rows) and rows[-1][0] == number - 1 and _follows_gap(rows, cues)
        if (has_numbers and previous_row.isdecimal()) or has_own_id:
            cue.id = previous_row
            rows.pop()
        _finish_cue(cues, rows, name)
        cues.append(cue)
        rows = [(number, "")]
    if not cues:
        raise InputError(f"{name} has no cues. Each needs a line like “00:01:23.500 --> 00:01:25.000”.")
    if has_numbers and len(rows) > 2 and _follows_gap(rows, cues) and rows[-1][1].isdecimal():
        raise InputError(
            f"{name}, line {rows[-1][0]}: the file stops before this cue's times. Save it again."
        )
    _finish_cue(cues, rows, name)
    return sorted(cues, key=lambda cue: cue.start)


def _content_rows(text: str, name: str, skip_comments: bool) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, skipping blank lines, comments and style sheets."""
    in_comment, after_gap = False, True
    for number, line in enumerate(text_lines(text, name), 1):
        row = " ".join(line.split())
        if not row or "-->" in row:
            in_comment = False
        elif skip_comments and after_gap and _COMMENT_START.match(row):
            in_comment = True
        if row and not in_comment:
            yield number, row
        after_gap = not row


def _follows_gap(rows: list[tuple[int, str]], cues: list[SubtitleCue]) -> bool:
    return rows[-1][0] - rows[-2][0] > 1 if len(rows) > 1 else not cues


def _finish_cue(cues: list[SubtitleCue], rows: list[tuple[int, str]], name: str) -> None:
    """Give the latest cue its text. Rows before the first cue are a header or title, and are dropped."""
    if not cues:
        return
    cue = cues[-1]
    cue.rows = [row for _, row in rows if row]
    next_id = str(int(cue.id) + 1) if cue.id.isdecimal() and len(cue.id) < 10 else None
    for (previous_number, _), (number, row) in pairwise(rows[1:-1]):
        if row == next_id and number - previous_number > 1:
            raise InputError(f"{name}, line {number}: cue {row} has no times. Add them under its number.")


def _new_cue(timing: re.Match[str], place: str) -> SubtitleCue:
    start, end = map(parse_seconds, timing.groups())
    if start is None or end is None:
        raise _timing_error(timing[0], place)
    if end < start:
        raise InputError(f"{place}: the cue ends ({timing[2]}) before it starts ({timing[1]}). Correct one.")
    return SubtitleCue(start, end, place)


def _timing_error(row: str, place: str) -> InputError:
    return InputError(
        f"{place}: “{row[:40]}” is not a cue's times. Write them like “00:01:23.500 --> 00:01:25.000”."
    )


def interpret_cues(
    format_name: str,
    cues: list[SubtitleCue],
    strip_markup: Callable[[str], str],
    read_lines: Callable[[SubtitleCue], Iterable[TranscriptLine]],
) -> TranscriptDocument:
    """Read the cues as labelled spans if each begins with labels, and otherwise as transcript lines."""
    if all(cue.rows and _is_label_row(cue.rows[0], strip_markup) for cue in cues):
        spans = unique_spans(_read_span(cue, strip_markup) for cue in cues)
        return TranscriptDocument(format_name, spans=spans)
    notes: list[str] = []
    if _is_rolling(cues, strip_markup):
        cues = list(_unroll(cues, strip_markup))
        notes.append("The captions roll, so each repeated line is read once.")
    spoken = [(line, " ".join(cue.rows)) for cue in cues for line in read_lines(cue) if line.text]
    lines = sort_and_number(line for line in _with_speakers(spoken, notes) if line.text)
    return TranscriptDocument(format_name, lines, notes=notes)


def label_row(span: LabelledSpan) -> str:
    return " ".join(f"#{label}" for label in span.labels)


def escape_text(row: str) -> str:
    """Keep text that has no speaker from being read back as a speaker's name, labels or times."""
    misread = any(pattern.match(row) for pattern in (_BRACKETED_NAME, _BARE_NAME, _LABEL_TAGS, _LIKE_TIMING))
    return ZERO_WIDTH + row if misread else row


def _is_label_row(row: str, strip_markup: Callable[[str], str]) -> bool:
    tags = strip_markup(row).split()
    return bool(_LABEL_TAGS.fullmatch(row)) and all(tag[1:] == label_name(tag[1:]) for tag in tags)


def _read_span(cue: SubtitleCue, strip_markup: Callable[[str], str]) -> LabelledSpan:
    labels = label_names(",".join(tag[1:] for tag in strip_markup(cue.rows[0]).split()), cue.place)
    if not labels:
        raise InputError(f"{cue.place}: the cue names no label. Begin it with one, such as #PLAN.")
    return new_span(cue.start, cue.end, labels, strip_markup(" ".join(cue.rows[1:])))


def _is_rolling(cues: list[SubtitleCue], strip_markup: Callable[[str], str]) -> bool:
    """Tell whether most two-row cues repeat the previous row, as YouTube's automatic captions do."""
    pairs = [
        (before, cue)
        for before, cue in pairwise(cue for cue in cues if cue.rows)
        if len(cue.rows) > 1 or 0 < cue.end - cue.start < _FLASH_SECONDS
    ]
    repeating = [cue for before, cue in pairs if strip_markup(cue.rows[0]) == strip_markup(before.rows[-1])]
    return 2 * len(repeating) > len(pairs) and any(len(cue.rows) > 1 for cue in repeating)


def _unroll(cues: list[SubtitleCue], strip_markup: Callable[[str], str]) -> Iterator[SubtitleCue]:
    """Drop the repeated rows. Words really said twice come as a second row, or in a cue that lasts."""
    last = ""
    for cue in (cue for cue in cues if cue.rows):
        may_repeat = len(cue.rows) > 1 or cue.end - cue.start < _FLASH_SECONDS
        yield replace(cue, rows=cue.rows[1:]) if may_repeat and strip_markup(cue.rows[0]) == last else cue
        last = strip_markup(cue.rows[-1])


def _with_speakers(
    spoken: Sequence[tuple[TranscriptLine, str]], notes: list[str]
) -> Iterator[TranscriptLine]:
    """Move “Name:” into the speaker. “Note: stir” names nobody, so most cues must have such a name."""

    def match_names(pattern: re.Pattern[str]) -> list[re.Match[str] | None]:
        return [
            None if line.speaker or row.startswith(ZERO_WIDTH) else pattern.match(line.text)
            for line, row in spoken
        ]

    names, bare = match_names(_BRACKETED_NAME), match_names(_BARE_NAME)
    if 2 * sum(map(bool, bare)) > len(spoken):
        names = [bracketed or other for bracketed, other in zip(names, bare, strict=True)]
    elif (unused := sum(map(bool, bare)) - sum(map(bool, names))) > 2:
        notes.append(
            f"{unused:,} cues begin like “Name:”, too few to tell. To name speakers, write “[Name]:”."
        )
    for (line, _), name in zip(spoken, names, strict=True):
        yield _with_speaker(line, name[1], name.end()) if name else line


def _with_speaker(line: TranscriptLine, speaker: str, cut: int) -> TranscriptLine:
    words = (Word(offset - cut, stop - cut, *times) for offset, stop, *times in line.words if offset >= cut)
    return replace(line, speaker=speaker.strip() or None, text=line.text[cut:], words=tuple(words))
