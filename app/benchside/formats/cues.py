"""What SRT and WebVTT share: timed blocks of text, and how speakers and labels are put in them."""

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

# Reading drops it and players do not show it, so it keeps words from being taken for markup.
BREAK = "\u200b"

_TIME = r"-?\d+:[\d:.,]{1,20}"
_TIMING = re.compile(rf"({_TIME}) ?(?:-{{1,3}}|[–—]) ?> ?({_TIME})(?: (?!\d).*)?")
_LIKE_TIMING = re.compile(
    r"\d+:\d\S{0,20} ?-+ ?>|.{0,30}--> ?\d+:\d|\d\d:\d\d:\d\d[,.]\d{3}( -+.*)?$"
    r"|\d+[:.]\d\d[:.]\d\d[,.]\d{3}\W{1,6}\d+[:.]\d\d"
)
_ASIDE = re.compile(r"NOTE( |$)|(STYLE|REGION)$")
_BRACKETED_NAME = re.compile(r"\[(.{1,100}?)\]:(?: |$)")  # as WhisperX writes it
# As Zoom writes it.
_BARE_NAME = re.compile(r"(?:>> ?)?(?!\d+:)([^\s:?!\u200b]{1,40}(?: [^\s:?!]{1,40}){0,8}):(?: |$)")
_TAGS = re.compile(r"#\S+( #\S+)*")
_FLASH_SECONDS = 0.05


@dataclass
class SubtitleCue:
    """`rows` are its lines of text, with their markup."""

    start: float
    end: float
    place: str
    id: str = ""
    rows: list[str] = field(default_factory=list)


def has_cues(text: str) -> bool:
    return any(_LIKE_TIMING.match(normalise(line)) for line in text.lstrip()[:4096].split("\n", 20)[:20])


def read_cues(text: str, name: str, *, has_asides: bool = False) -> list[SubtitleCue]:
    """A cue runs from its times to the next cue's, so missing and doubled blank lines do no harm."""
    cues: list[SubtitleCue] = []
    rows: list[tuple[int, str]] = []
    counted = False
    for number, row in _rows(text, name, has_asides):
        plain = normalise(row)
        if not (timing := _TIMING.fullmatch(plain)) or BREAK in row:
            if _LIKE_TIMING.match(plain) and BREAK not in row:
                raise _mistimed(plain, f"{name}, line {number}")
            rows.append((number, row))
            continue
        cue = _timed(timing, f"{name}, line {number}")
        above = normalise(rows[-1][1]) if rows else ""
        counted = counted if cues else above.isdecimal()
        stands_alone = bool(rows) and rows[-1][0] == number - 1 and _follows_gap(rows, cues)
        if (counted and above.isdecimal()) or stands_alone:
            cue.id = above
            rows.pop()
        _finish(cues, rows, name)
        cues.append(cue)
        rows = [(number, "")]
    if not cues:
        raise InputError(f"{name} has no cues. Each needs a line like “00:01:23.500 --> 00:01:25.000”.")
    if counted and len(rows) > 2 and _follows_gap(rows, cues) and rows[-1][1].isdecimal():
        raise InputError(
            f"{name}, line {rows[-1][0]}: the file stops before this cue's times. Save it again."
        )
    _finish(cues, rows, name)
    return sorted(cues, key=lambda cue: cue.start)


def _rows(text: str, name: str, has_asides: bool) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor part of a comment or a style sheet."""
    aside, after_gap = False, True
    for number, line in enumerate(text_lines(text, name), 1):
        row = " ".join(line.split())
        if not row or "-->" in row:
            aside = False
        elif has_asides and after_gap and _ASIDE.match(row):
            aside = True
        if row and not aside:
            yield number, row
        after_gap = not row


def _follows_gap(rows: list[tuple[int, str]], cues: list[SubtitleCue]) -> bool:
    return rows[-1][0] - rows[-2][0] > 1 if len(rows) > 1 else not cues


def _finish(cues: list[SubtitleCue], rows: list[tuple[int, str]], name: str) -> None:
    """What comes before the first cue is a header or a title."""
    if not cues:
        return
    cue = cues[-1]
    cue.rows = [row for _, row in rows if row]
    following = str(int(cue.id) + 1) if cue.id.isdecimal() and len(cue.id) < 10 else None
    for (above, _), (number, row) in pairwise(rows[1:-1]):
        if row == following and number - above > 1:
            raise InputError(f"{name}, line {number}: cue {row} has no times. Add them under its number.")


def _timed(timing: re.Match[str], place: str) -> SubtitleCue:
    start, end = map(parse_seconds, timing.groups())
    if start is None or end is None:
        raise _mistimed(timing[0], place)
    if end < start:
        raise InputError(f"{place}: the cue ends ({timing[2]}) before it starts ({timing[1]}). Correct one.")
    return SubtitleCue(start, end, place)


def _mistimed(row: str, place: str) -> InputError:
    return InputError(
        f"{place}: “{row[:40]}” is not a cue's times. Write them like “00:01:23.500 --> 00:01:25.000”."
    )


def talk_of(
    form: str,
    cues: list[SubtitleCue],
    plain: Callable[[str], str],
    said: Callable[[SubtitleCue], Iterable[TranscriptLine]],
) -> TranscriptDocument:
    """`plain` takes the markup from a row, and `said` reads a cue."""
    if all(cue.rows and _are_labels(cue.rows[0], plain) for cue in cues):
        return TranscriptDocument(form, spans=unique_spans(_span(cue, plain) for cue in cues))
    notes: list[str] = []
    if _roll(cues, plain):
        cues = list(_unrolled(cues, plain))
        notes.append("The captions roll, so each repeated line is read once.")
    spoken = [(line, " ".join(cue.rows)) for cue in cues for line in said(cue) if line.text]
    return TranscriptDocument(
        form, sort_and_number(line for line in _with_speakers(spoken, notes) if line.text), notes=notes
    )


def label_row(span: LabelledSpan) -> str:
    return " ".join(f"#{label}" for label in span.labels)


def guarded(row: str) -> str:
    """The words of a line with no speaker, which must not read as a name, labels or times."""
    misread = any(pattern.match(row) for pattern in (_BRACKETED_NAME, _BARE_NAME, _TAGS, _LIKE_TIMING))
    return BREAK + row if misread else row


def _are_labels(row: str, plain: Callable[[str], str]) -> bool:
    tags = plain(row).split()
    return bool(_TAGS.fullmatch(row)) and all(tag[1:] == label_name(tag[1:]) for tag in tags)


def _span(cue: SubtitleCue, plain: Callable[[str], str]) -> LabelledSpan:
    labels = label_names(",".join(tag[1:] for tag in plain(cue.rows[0]).split()), cue.place)
    if not labels:
        raise InputError(f"{cue.place}: the cue names no label. Begin it with one, such as #PLAN.")
    return new_span(cue.start, cue.end, labels, plain(" ".join(cue.rows[1:])))


def _roll(cues: list[SubtitleCue], plain: Callable[[str], str]) -> bool:
    """Whether most cues of two rows begin with the row before, as YouTube's automatic captions do."""
    pairs = [
        (before, cue)
        for before, cue in pairwise(cue for cue in cues if cue.rows)
        if len(cue.rows) > 1 or 0 < cue.end - cue.start < _FLASH_SECONDS
    ]
    carrying = [cue for before, cue in pairs if plain(cue.rows[0]) == plain(before.rows[-1])]
    return 2 * len(carrying) > len(pairs) and any(len(cue.rows) > 1 for cue in carrying)


def _unrolled(cues: list[SubtitleCue], plain: Callable[[str], str]) -> Iterator[SubtitleCue]:
    """Words that are really said twice come as a second row, or as the only row of a lasting cue."""
    last = ""
    for cue in (cue for cue in cues if cue.rows):
        carries = len(cue.rows) > 1 or cue.end - cue.start < _FLASH_SECONDS
        yield replace(cue, rows=cue.rows[1:]) if carries and plain(cue.rows[0]) == last else cue
        last = plain(cue.rows[-1])


def _with_speakers(
    spoken: Sequence[tuple[TranscriptLine, str]], notes: list[str]
) -> Iterator[TranscriptLine]:
    """“Note: stir” names nobody, so a bare name counts only where most cues have one."""

    def names(pattern: re.Pattern[str]) -> list[re.Match[str] | None]:
        return [
            None if line.speaker or row.startswith(BREAK) else pattern.match(line.text)
            for line, row in spoken
        ]

    found, bare = names(_BRACKETED_NAME), names(_BARE_NAME)
    if 2 * sum(map(bool, bare)) > len(spoken):
        found = [bracketed or other for bracketed, other in zip(found, bare, strict=True)]
    elif (unused := sum(map(bool, bare)) - sum(map(bool, found))) > 2:
        notes.append(
            f"{unused:,} cues begin like “Name:”, too few to tell. To name speakers, write “[Name]:”."
        )
    for (line, _), name in zip(spoken, found, strict=True):
        yield _named(line, name[1], name.end()) if name else line


def _named(line: TranscriptLine, speaker: str, cut: int) -> TranscriptLine:
    words = (Word(a - cut, b - cut, start, end) for a, b, start, end in line.words if a >= cut)
    return replace(line, speaker=speaker.strip() or None, text=line.text[cut:], words=tuple(words))
