"""Tables as text, with commas, semicolons, tabs or bars between cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.times import parse_seconds
from benchside.formats.columns import MAX_TITLE_ROWS, TableRow, check_width, header_score
from benchside.formats.formula_escaping import escaped_csv
from benchside.formats.headed_tables import read_headed
from benchside.formats.headerless_tables import Layout, find_layout, read_headerless
from benchside.formats.jsonfile import MAX_VALUES, check_count, text_lines
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.transcript_document import TranscriptDocument

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 200


class HeaderMatch(NamedTuple):
    score: int
    delimiter: str
    row: TableRow


def find_header(text: str) -> HeaderMatch | None:
    """Find the likeliest header row. Each line is parsed alone, since a title above it may not be CSV."""
    lines = enumerate(text[: 2**16].split("\n"), 1)
    filled = ((number, line) for number, line in lines if line.strip(f" {_DELIMITERS}"))
    best = None
    for number, line in islice(filled, MAX_TITLE_ROWS):
        for delimiter in (mark for mark in _DELIMITERS if mark in line):
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if (score := header_score(cells)) > (best.score if best else 0):
                    best = HeaderMatch(score, delimiter, TableRow(number, cells))
    return best


def is_headerless_table(text: str) -> bool:
    return _find_layout(text) is not None


def refuse_unnamed_columns(text: str, name: str) -> None:
    """Refuse what begins like a table of times, since only a header could say what its columns are."""
    first_line = text[:4096].lstrip().partition("\n")[0]
    for delimiter in _DELIMITERS:
        cells = [cell.strip(' "') for cell in first_line.split(delimiter)]
        if len(cells) > 2 and sum(parse_seconds(cell) is not None for cell in cells) > 1:
            raise _no_header_error(name, delimiter)


def read_delimited(text: str, name: str) -> TranscriptDocument:
    place, match = f"{name}, line", find_header(text)
    if found := _find_layout(text):
        delimiter, layout = found
        return read_headerless(layout, _read_rows(text, delimiter, 0, name, layout.is_quoted), place)
    if match is None:
        raise _no_header_error(name, ",")
    _, delimiter, header = match
    check_width(header.cells, f"{place} {header.number}")
    rows = _read_rows(text, delimiter, header.number, name)
    has_decimal_commas = delimiter == ";" and not re.search(r"(^|;)\d+\.\d+(;|$)", text, re.MULTILINE)
    format_name = "TSV" if delimiter == "\t" else "CSV"
    return read_headed(format_name, header, rows, place, "," if has_decimal_commas else None)


def write_csv_lines(lines: Iterable[TranscriptLine]) -> bytes:
    rows = (
        (index, line.start, line.end, line.speaker, line.speaker_label, line.text)
        for index, line in enumerate(lines)
    )
    return _encode(("id", "start", "end", "speaker", "speaker_label", "text"), rows)


def write_csv_spans(spans: Sequence[LabelledSpan]) -> bytes:
    """The last column is written only if a span has a note."""
    header = ("id", "start", "end", "label", "text", "line_ids", "note")
    width = len(header) if any(span.note for span in spans) else len(header) - 1
    rows = (
        (span.id, span.start, span.end, ", ".join(span.labels), span.text, " ".join(span.line_ids), span.note)
        for span in spans
    )
    return _encode(header[:width], (row[:width] for row in rows))


def _no_header_error(name: str, delimiter: str) -> InputError:
    example = delimiter.join(("start", "end", "text"))
    return InputError(f"{name}, line 1: no row names the columns. Add one, such as “{example}”.")


def _find_layout(text: str) -> tuple[str, Layout] | None:
    """ELAN writes tabs, or commas with quoted text. Audacity writes tabs."""
    lines = text[: 2**16].split("\n")[:_SAMPLE_LINES]
    if layout := find_layout([line.split("\t") for line in lines]):
        return "\t", layout
    with suppress(csv.Error):
        layout = find_layout([next(csv.reader([line]), []) for line in lines])
    return (",", layout._replace(is_quoted=True)) if layout and layout.names else None


def _read_rows(text: str, delimiter: str, skipped: int, name: str, is_quoted: bool = True) -> list[TableRow]:
    check_count(text.count(delimiter), name, "cells", MAX_VALUES)
    lines = text_lines(text, name)[skipped:]
    try:
        if is_quoted:
            return list(_parse_rows(lines, delimiter, skipped, name))
    except InputError:
        if delimiter != "\t":
            raise
    # Whisper and others write tabs between cells and never quote, so a quotation mark is just text.
    return [TableRow(number, line.split("\t")) for number, line in enumerate(lines, skipped + 1)]


def _parse_rows(lines: list[str], delimiter: str, header_line: int, name: str) -> Iterator[TableRow]:
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    # A quotation mark that is never closed makes one cell swallow the times of the rows below.
    swallowed_row = re.compile(rf"(?:\n|{re.escape(delimiter)})[\d:.]+{re.escape(delimiter)}[\d:.]+")
    number = header_line + 1
    try:
        for cells in reader:
            following = header_line + reader.line_num + 1
            if following > number + 1 and any("\n" in cell and swallowed_row.search(cell) for cell in cells):
                raise csv.Error
            yield TableRow(number, cells)
            number = following
    except csv.Error as error:
        if "field limit" in str(error) and '"' not in lines[number - header_line - 1]:
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters. Split it up."
        else:
            cause = "a quoted cell does not end with its quotation mark. Close it, and double any within it."
        raise InputError(f"{name}, line {number}: {cause}") from error


def _encode(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    # Without a byte order mark, Excel reads UTF-8 as Windows-1252.
    return escaped_csv([header, *rows]).encode("utf-8-sig")
