"""Parses timed blocks of text (cues), as SRT, WebVTT, SBV and Teams write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import text_lines
from benchside.formats.lines import SpokenWord

# Writers insert this to keep words from being read as markup. Players hide it, and reading drops it.
ZERO_WIDTH = "\u200b"

_CLOCK = r"-?\d+:[\d:.,]{1,20}"
_SECONDS = r"\d{1,7}(?:[.,]\d{1,9})?"
_CLOCK_TIMING = re.compile(rf"({_CLOCK}) ?(?:-{{1,3}}|[–—]) ?> ?({_CLOCK})(?: (?!\d).*)?")
_SECONDS_TIMING = re.compile(rf"({_SECONDS}) ?--> ?({_CLOCK}|{_SECONDS})(?: \w+:\S+)*")
_SBV_TIMING = re.compile(r"(\d+:\d\d?:\d\d?\.\d+) ?, ?(\d+:\d\d?:\d\d?\.\d+)")
_LIKE_TIMING = re.compile(
    r"\d+:\d\S{0,20} ?-+ ?>|.{0,30}--> ?\d+:\d|\d\d:\d\d:\d\d[,.]\d{3}( -+.*)?$"
    r"|\d+[:.]\d\d[:.]\d\d[,.]\d{3}(\W{1,6}\d+[:.]\d\d|,[\d:]*$)|\d+[.,]\d{3} ?-+> ?([\d.,]*$|\d+[.,]\d{3})"
)
_UNPADDED_TIME = re.compile(r"(0|[1-9]\d?):([1-5]?\d):([1-5]?\d)\.(\d+)")
_COMMENT_START = re.compile(r"NOTE( |$)|(STYLE|REGION)$")


@dataclass(slots=True)
class SubtitleCue:
    """`rows` are the cue's lines of text, with their markup still in them. `end` may be before `start`."""

    start: float
    end: float
    place: str
    id: str = ""
    rows: list[str] = field(default_factory=list)
    written_times: tuple[str, str] = ("", "")
    words: tuple[SpokenWord, ...] = ()


def has_cues(text: str) -> bool:
    return any(map(resembles_timing, _opening_rows(text)))


def is_sbv(text: str) -> bool:
    return bool(_SBV_TIMING.fullmatch(next(filter(resembles_timing, _opening_rows(text)), "")))


def resembles_timing(row: str) -> bool:
    return bool(_LIKE_TIMING.match(row) or _SECONDS_TIMING.fullmatch(row) or _SBV_TIMING.fullmatch(row))


def read_cues(text: str, name: str, notes: list[str], *, is_webvtt: bool = False) -> list[SubtitleCue]:
    """A cue runs from its times to the next cue's, so missing and doubled blank lines do no harm."""
    cues: list[SubtitleCue] = []
    rows: list[tuple[int, str]] = []
    has_numbers = False
    pattern = _SBV_TIMING if not is_webvtt and is_sbv(text) else _CLOCK_TIMING
    for number, row in _content_rows(text, name, is_webvtt):
        cleaned = "" if ZERO_WIDTH in row else normalise(row)
        timing = pattern.fullmatch(cleaned) or _SECONDS_TIMING.fullmatch(cleaned)
        # “1.5 --> 2” may be words, unless it stands where a cue begins.
        if not timing or not (":" in cleaned or _LIKE_TIMING.match(cleaned) or _begins_block(number, rows)):
            if _LIKE_TIMING.match(cleaned):
                raise _timing_error(cleaned, f"{name}, line {number}")
            rows.append((number, row))
            continue
        cue = new_cue(timing, f"{name}, line {number}")
        previous_row = normalise(rows[-1][1]) if rows else ""
        has_numbers = has_numbers if cues else previous_row.isdecimal()
        # Teams leaves a blank line for a speaker that it does not know, so the words look like an id.
        is_only_text = bool(cues) and len(rows) == 2 and not is_webvtt and not previous_row.isdecimal()
        has_own_id = bool(rows) and rows[-1][0] == number - 1 and _follows_gap(rows, cues)
        if (has_numbers and previous_row.isdecimal()) or (has_own_id and not is_only_text):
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
    if has_unpadded_times(cues):
        _read_whole_milliseconds(cues, notes)
    return cues


def new_cue(timing: re.Match[str], place: str) -> SubtitleCue:
    """The first two groups of `timing` are the cue's times."""
    start, end = (parse_seconds(time.replace(",", ".")) for time in timing.group(1, 2))
    if start is None or end is None:
        raise _timing_error(timing[0], place)
    return SubtitleCue(start, end, place, written_times=(timing[1], timing[2]))


def has_unpadded_times(cues: list[SubtitleCue]) -> bool:
    """Tell whether times are written as older Teams does, with no field padded: `0:0:3.70` is 3.07 s."""
    written = [time for cue in cues for time in cue.written_times]
    unpadded = [match for time in written if (match := _UNPADDED_TIME.fullmatch(time))]
    fractions = {match[4] for match in unpadded}
    if any(len(fraction) > 3 or fraction != str(int(fraction)) for fraction in fractions):
        return False
    if any(len(match[2]) == 1 or len(match[3]) == 1 for match in unpadded):
        return True
    # An excerpt may have no short minutes or seconds. Decimals are never written both as .450 and as .70.
    endings = {len(fraction) for fraction in fractions if fraction.endswith("0")}
    return len(unpadded) == len(written) and endings >= {2, 3}


def _read_whole_milliseconds(cues: list[SubtitleCue], notes: list[str]) -> None:
    changed = []

    def reread(written: str, seconds: float) -> float:
        if not (time := _UNPADDED_TIME.fullmatch(written)):
            return seconds
        if (exact := round(int(seconds) + int(time[4]) / 1000, 3)) != seconds:
            changed.append(f"“{written}” is {exact:.3f} s")
        return exact

    for cue in cues:
        cue.start, cue.end = map(reread, cue.written_times, (cue.start, cue.end))
    if changed:
        notes.append(f"Times have no leading zeros, as Teams writes them, so {changed[0]}.")


def _opening_rows(text: str) -> Iterator[str]:
    return map(normalise, text[: 2**16].lstrip()[:4096].split("\n", 20)[:20])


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


def _begins_block(number: int, rows: list[tuple[int, str]]) -> bool:
    """Tell whether a blank line comes just above this line, or just above an id that it has."""
    if not rows or rows[-1][0] < number - 1:
        return True
    return rows[-1][0] - rows[-2][0] > 1 if len(rows) > 1 else bool(rows[0][1])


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


def _timing_error(row: str, place: str) -> InputError:
    return InputError(
        f"{place}: “{row[:40]}” is not a cue's times. Write them like “00:01:23.500 --> 00:01:25.000”."
    )
