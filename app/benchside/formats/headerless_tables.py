"""Tables without a header: Audacity's labels, and ELAN's export with a row for each annotation.

A row has up to two names (tier, participant), then its begin, end and duration, each in every time format
that was chosen, then the annotation, and perhaps the file that it is from.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, product, zip_longest
from statistics import median
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.columns import COMPLETE_HEADER, TableRow, header_score
from benchside.formats.labels import METHOD_LABELS, label_name
from benchside.formats.table import read_table
from benchside.formats.tiers import fit_as_labels
from benchside.formats.transcript_document import TranscriptDocument

# A column's kind is a letter: a Clock time, Decimal seconds, a Whole number, Frames, an ELAN file or Text.
_CELL = re.compile(
    r"(?P<C>\d+:\d\d:\d\d(?:[.,]\d+)?)|(?P<D>-?\d+[.,]\d+(?:[eE][-+]?\d+)?)|(?P<W>\d+)"
    r"|(?P<F>\d+:\d\d:\d\d[:;]\d+)|(?P<E>.*\.eaf)"
)
_SPECTRAL_MARK = "\\"  # Audacity puts a label's frequencies on the next line, after this.
_SENTENCE_END = tuple(".?!…。？！")
_MAX_LABEL_WORDS = 3
_MIN_LONGEST_MILLISECONDS = 100


class Layout(NamedTuple):
    names: int  # how many columns come before the times
    formats: str  # the kind of each column in which the begin is given
    times: int  # 2, or 3 with the duration
    is_quoted: bool = False

    @property
    def value(self) -> int:
        return self.names + self.times * len(self.formats)

    def time_cells(self, row: TableRow) -> list[str]:
        return [row.at(self.names + n * len(self.formats)) for n in range(self.times)]


def find_layout(sample: list[list[str]]) -> Layout | None:
    rows = list(_content(TableRow(0, cells[:30]) for cells in sample))
    # A first row without times is a header, or the file is something else.
    first_times = sum(_kind([cell]) in "CDWF" for cell in rows[0].cells) if rows else 0
    if not first_times or (first_times == 1 and header_score(rows[0].cells) == COMPLETE_HEADER):
        return None
    kinds = "".join(map(_kind, zip_longest(*(row.cells for row in rows), fillvalue=""))).rstrip(" E")
    for times, names in product((3, 2), (2, 1, 0)):
        match = re.fullmatch(rf"(?:[T ].?)?(?<=^.{{{names}}})(?=[CDWF])(C?D?W?F?)\1{{{times - 1}}}.?", kinds)
        if not match or not match[1]:
            continue
        layout = Layout(names, match[1], times, all(row.at(0).startswith('"') for row in rows))
        if times == 2 or sum(_adds_up(layout.time_cells(row)) for row in rows) * 2 > len(rows):
            return layout
    return None


def read_headerless(layout: Layout, all_rows: list[TableRow], place: str) -> TranscriptDocument:
    rows = list(_content(all_rows))
    _check_files(layout, rows, place)
    titles, notes = _time_titles(layout, rows)
    if layout.names:
        titles += ["text", "tier", "speaker"][: layout.names + 1]
    else:
        role, other = (
            ("label", "text") if _are_labels([row.at(layout.value) for row in rows]) else ("text", "label")
        )
        titles.append(role)
        notes.append(
            f"The last column is read as “{role}”. To read it as “{other}”, name the columns in a first row."
        )
    cells = (
        TableRow(row.number, [*layout.time_cells(row)[:2], row.at(layout.value), *row.cells[: layout.names]])
        for row in rows
    )
    format_name = "Audacity" if layout[:3] in ((0, "D", 2), (0, "W", 2)) else "ELAN table"
    decimal_mark = "," if any("," in layout.time_cells(row)[0] for row in rows) else None
    document = read_table(format_name, TableRow(1, titles), cells, place, decimal_mark)
    return replace(document, notes=notes + document.notes)


def _content(rows: Iterable[TableRow]) -> Iterator[TableRow]:
    """Leave out blank rows, Audacity's frequencies, and the lines on which ELAN names the media."""
    filled = (row for row in rows if any(map(str.strip, row.cells)) and row.at(0) != _SPECTRAL_MARK)
    return dropwhile(lambda row: row.at(0).lstrip('"').startswith("#") and not row.at(2), filled)


def _kind(cells: Iterable[str]) -> str:
    """The commonest kind decides, so that one bad time is reported with its line."""
    matches = (_CELL.fullmatch(cell[:500].strip(' "')) for cell in cells if cell.strip())
    counts = Counter(str(match.lastgroup) if match else "T" for match in matches)
    if "D" in counts:
        counts["D"] += counts.pop("W", 0)
    return max(counts, key=lambda kind: (counts[kind], kind != "T"), default=" ")


def _number(cell: str) -> float:
    digits = cell.strip()[:15]
    return int(digits) if digits.isdecimal() else parse_seconds(cell.replace(",", ".")) or 0


def _adds_up(cells: list[str]) -> bool:
    begin, end, duration = map(_number, cells)
    return abs(end - begin - duration) < 0.011


def _time_titles(layout: Layout, rows: list[TableRow]) -> tuple[list[str], list[str]]:
    """Return titles for the first two times, and notes on what had to be assumed."""
    pairs = [[_number(cell) for cell in layout.time_cells(row)[:2]] for row in rows]
    second, unit, notes = "end", "s", []
    lengths = [end - begin for begin, end in pairs]
    if layout.names and layout.times == 2 and len(rows) > 1 and sum(n < 0 for n in lengths) * 2 >= len(rows):
        second, lengths = "duration", [duration for _, duration in pairs]
        notes.append("The second time is read as a duration, since it is often less than the first.")
    if layout.formats[0] == "W":
        unit = "ms" if max(lengths, default=0) >= _MIN_LONGEST_MILLISECONDS else "s"
        notes.append(
            f"Times are read as {'milliseconds' if unit == 'ms' else 'seconds'}. "
            "If they are not, export them as clock times."
        )
    return [f"start ({unit})", f"{second} ({unit})"], notes


def _check_files(layout: Layout, rows: list[TableRow], place: str) -> None:
    files = set()
    for row in rows:
        rest = tuple(filter(None, map(str.strip, row.cells[layout.value + 1 :])))
        if any(_kind([cell[-100:]]) != "E" for cell in rest):
            raise InputError(f"{place} {row.number}: this row has more cells than the others. Remove a tab.")
        files.add(rest)
        if len(files - {()}) > 1:
            raise InputError(
                f"{place} {row.number}: the annotations of a second file begin here. "
                "Export each recording by itself."
            )


def _are_labels(cells: list[str]) -> bool:
    """People type both codes and speech into Audacity's labels. Codes are short, and are not sentences."""
    values = [value for value in map(normalise, cells) if value]
    if sum(label_name(value.split(",")[0]) in METHOD_LABELS for value in values) * 2 >= len(values):
        return True
    sentences = sum(value.endswith(_SENTENCE_END) for value in values)
    is_short = median(len(value.split()) for value in values) <= _MAX_LABEL_WORDS
    return fit_as_labels(values) and is_short and sentences * 2 < len(values)
