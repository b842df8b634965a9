"""Rows under a header, from text or from a sheet: a transcript, or spans where a column has labels."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS, parse_number, parse_seconds
from benchside.formats.columns import TableHeader, TableRow, read_header, with_units
from benchside.formats.formula_escaping import unescape_formula
from benchside.formats.labels import LabelledSpan, label_names
from benchside.formats.lines import Times, TranscriptLine, guessed_ends, in_order, sort_and_number
from benchside.formats.transcript_document import LineIndex, TranscriptDocument, new_span, unique_spans

_TIMED = ("start", "end", "duration")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # a thousand and more, or a fraction
_NUMBER = re.compile(r"\d+([.,])\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_LOST = ("#NAME?", "#REF!", "#VALUE!", "#ERROR!")
_SLOWEST_WORD = 100  # seconds
_LONGEST_ROW = 500  # seconds, on average
_LETTERS_A_WORD = 5
_NO_LABEL = ("-", "–", "—", "NA", "N/A", "n/a", "#N/A")


def read_table(
    form: str, header: TableRow, rows: list[TableRow], place: str, point: str | None = None
) -> TranscriptDocument:
    """`place` is followed by a row's number. `point` is the decimal mark, where the format implies one."""
    if rows and (both := with_units(header, rows[0])):
        header, rows = both, rows[1:]
    table = _Table(read_header(header.cells, f"{place} {header.number}"), rows, place, point)
    if not table.rows:
        raise InputError(
            f"{place} {header.number}: there are no rows under this header. Save the file again."
        )
    times = table.times()
    spans = unique_spans(table.spans(times))
    unlabelled = sum(not table.cell(row, "label") for row in table.rows)
    lines = table.lines(times) if unlabelled or table.has("speaker") else []
    if spans and unlabelled:
        table.notes.append(f"Rows with no label make no span: {unlabelled:,} of {len(table.rows):,}.")
    if silent := sum(not (table.cell(row, "text") or table.cell(row, "label")) for row in table.rows):
        table.notes.append(f"Rows with no words are passed over: {silent:,} of {len(table.rows):,}.")
    if lines and not table.has("line_ids"):
        spans = list(map(LineIndex(lines).with_line_ids, spans))
    return TranscriptDocument(form, lines, spans or None, table.notes)


class _Table:
    def __init__(self, header: TableHeader, rows: Iterable[TableRow], place: str, point: str | None) -> None:
        self.columns, self.place = header.columns, place
        self.rows = list(self._filled(header, rows))
        self.point = self._decimal_mark() or point
        unused = ", ".join(f"“{title}”" for title in header.unused)
        self.notes = [f"Columns that are not read: {unused}."] if unused else []

    def has(self, role: str) -> bool:
        return role in self.columns

    def cell(self, row: TableRow, role: str) -> str:
        cell = row.cells[self.columns[role].position] if role in self.columns else ""
        # Benchside's own tables have line ids, and mean every label.
        return "" if role == "label" and cell in _NO_LABEL and not self.has("line_ids") else cell

    def error(self, row: TableRow, cause: str) -> InputError:
        return InputError(f"{self.place} {row.number}: {cause}")

    def times(self) -> list[Times]:
        unit = self._unit()
        starts = [self._seconds(row, "start", unit) for row in self.rows]
        ends = [self._end(row, start, unit) for row, start in zip(self.rows, starts, strict=True)]
        if unit == 1 and self._may_be_milliseconds(starts):
            self.notes.append(
                "Times are read as seconds. If they are milliseconds, call the column “start (ms)”."
            )
        guesses = starts
        if None in ends:
            self.notes.append("Where a row has no end, it lasts until the next begins.")
            said = zip(starts, (self.cell(row, "text") for row in self.rows), strict=True)
            guesses = guessed_ends(list(said))
        return [
            (start, guess if end is None else end)
            for start, end, guess in zip(starts, ends, guesses, strict=True)
        ]

    def lines(self, times: list[Times]) -> list[TranscriptLine]:
        lines = []
        for row, (start, end) in zip(self.rows, times, strict=True):
            speaker, label, own_id = (
                self.cell(row, role) or None for role in ("speaker", "speaker_label", "id")
            )
            if not self.has("speaker"):
                speaker, label = label, None
            if text := self.cell(row, "text"):
                lines.append(TranscriptLine(start, end, text, speaker, label, source_id=own_id))
        named = len({line.source_id for line in lines} - {None}) == len(lines)
        return in_order(lines) if named else sort_and_number(lines)

    def spans(self, times: list[Times]) -> Iterator[LabelledSpan]:
        first_rows: dict[str, int] = {}
        for row, (start, end) in zip(self.rows, times, strict=True):
            typed = self.cell(row, "label")
            if not typed or not (labels := label_names(typed, f"{self.place} {row.number}")):
                continue
            span = new_span(start, end, labels, self.cell(row, "text"))
            if (own_id := self.cell(row, "id")) and first_rows.setdefault(own_id, row.number) != row.number:
                raise self.error(
                    row,
                    f"row {first_rows[own_id]} has the same id, “{own_id}”. Change or remove one of them.",
                )
            line_ids = re.findall(r"[\w-]+", self.cell(row, "line_ids"))
            yield replace(span, id=own_id or span.id, line_ids=tuple(line_ids))

    def _filled(self, header: TableHeader, rows: Iterable[TableRow]) -> Iterator[TableRow]:
        """Less those that are blank in every column that is read, and repeats of the header."""
        width, start = len(header.cells), self.columns["start"]
        reach = max(column.position for column in self.columns.values()) + 1
        for number, cells in rows:
            row = TableRow(number, [""] * reach)
            for position, _, _ in self.columns.values():
                row.cells[position] = (
                    unescape_formula(normalise(cells[position])) if position < len(cells) else ""
                )
            if any(map(str.strip, cells[width:])):
                raise self.error(
                    row,
                    "there are more cells than the header has. Put text that holds the separator in quotes.",
                )
            if lost := next((cell for cell in row.cells if cell in _LOST), None):
                raise self.error(
                    row, f"a spreadsheet has put {lost} in place of a cell. Type it again, after a '."
                )
            if any(row.cells) and row.cells[start.position] != start.title:
                yield row

    def _decimal_mark(self) -> str | None:
        """As shown by the first time that can be read in only one way."""
        for cell in (self.cell(row, role) for row in self.rows for role in _TIMED):
            if _EITHER.fullmatch(cell):
                continue
            if number := _NUMBER.fullmatch(cell):
                return number[1]
            if (grouped := _GROUPED.fullmatch(cell)) and grouped[2]:
                return grouped[2]
        return None

    def _unit(self) -> float:
        """Whisper's TSV counts milliseconds and does not say so. As seconds, each word would take minutes."""
        for role in ("start", "end"):
            if self.has(role) and (stated := self.columns[role].unit):
                return stated
        if self.has("speaker_label"):  # Benchside's own column
            return 1
        paces = []
        for row in self.rows:
            start, end = (parse_number(self._plain_number(row, role)) for role in ("start", "end"))
            if start is None or end is None or start % 1 or end % 1 or self.cell(row, "label"):
                return 1
            paces.append((end - start) / max(len(self.cell(row, "text")) / _LETTERS_A_WORD, 1))
        if median(paces) < _SLOWEST_WORD:
            return 1
        self.notes.append("Times are read as milliseconds. If they are seconds, call the column “start (s)”.")
        return 0.001

    def _may_be_milliseconds(self, starts: list[float]) -> bool:
        are_whole = all(self.cell(row, "start").isdecimal() for row in self.rows)
        return not self.columns["start"].unit and are_whole and max(starts) / len(starts) > _LONGEST_ROW

    def _end(self, row: TableRow, start: float, unit: float) -> float | None:
        if self.cell(row, "end"):
            end = self._seconds(row, "end", unit)
            if end < start:
                raise self.error(row, f"the end ({end} s) is before the start ({start} s). Correct one.")
            return end
        if self.cell(row, "duration"):
            return round(start + self._seconds(row, "duration", unit), 6)
        if self.cell(row, "label"):
            raise self.error(row, "a span needs an end. Give it one, in a column called “end” or “duration”.")
        return None

    def _seconds(self, row: TableRow, role: str, unit: float) -> float:
        typed, column = self.cell(row, role), self.columns[role]
        if not typed:
            raise self.error(row, f"“{column.title}” is empty. Give the row a time, or remove it.")
        plain = self._plain_number(row, role)
        number = parse_number(plain)
        seconds = parse_seconds(plain if number is None else round(number * (column.unit or unit), 6))
        if seconds is None:
            raise self.error(
                row,
                f"“{column.title}” should be a time from 0 to {MAX_HOURS} hours, such as 83.5 or 0:01:23.5, "
                f"not “{typed[:40]}”.",
            )
        return seconds

    def _plain_number(self, row: TableRow, role: str) -> str:
        """Without marks between thousands."""
        typed = self.cell(row, role).strip("[]")
        if not (grouped := _GROUPED.fullmatch(typed)):
            return typed
        if either := _EITHER.fullmatch(typed):
            if either[1] == (self.point or "."):
                return typed.replace(",", ".")
            if self.point is None:
                readings = " or ".join(typed.replace(",", mark) for mark in (".", ""))
                raise self.error(row, f"“{typed}” could be {readings}. Write one of those.")
        return typed.replace(grouped[1], "").replace(",", ".")
