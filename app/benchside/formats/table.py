"""Reads a table, from text or a sheet, as transcript lines and, if a column has labels, as spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS, parse_number, parse_seconds
from benchside.formats.columns import TableHeader, TableRow, read_header
from benchside.formats.formula_escaping import unescape_formula
from benchside.formats.labels import LabelledSpan, label_names
from benchside.formats.lines import Times, TranscriptLine, guess_ends, sort_and_number, sort_by_start
from benchside.formats.overlaps import check_overlaps
from benchside.formats.tiers import DEFAULT_TIER, Annotation, Tier, read_flat_tiers
from benchside.formats.transcript_document import LineIndex, TranscriptDocument, new_span, unique_spans

_TIME_ROLES = ("start", "end", "duration")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # The mark in “1,234” may separate thousands or decimals.
_DECIMAL = re.compile(r"\d+([.,])\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_FRAMES = re.compile(r"\d+:\d\d:\d\d[:;]\d+")
_SPREADSHEET_ERRORS = ("#NAME?", "#REF!", "#VALUE!", "#ERROR!")
_MAX_SECONDS_PER_WORD = 100
_MAX_SECONDS_PER_ROW = 500
_LETTERS_PER_WORD = 5
_NO_LABEL = ("-", "–", "—", "NA", "N/A", "n/a", "#N/A")


def read_table(
    format_name: str, header: TableRow, rows: Iterable[TableRow], place: str, decimal_mark: str | None = None
) -> TranscriptDocument:
    """Messages put a row's number after `place`. `decimal_mark` is given if the format implies one."""
    header_place = f"{place} {header.number}"
    table = _TableReader(read_header(header.cells, header_place), rows, place, decimal_mark)
    if not table.rows:
        raise InputError(f"{header_place}: there are no rows under this header. Save the file again.")
    times, file_name = table.times(), place.rpartition(", ")[0]
    if table.has("tier"):
        document = read_flat_tiers(format_name, table.tiers(times), file_name)
        return replace(document, notes=table.notes + document.notes)
    spans = unique_spans(table.spans(times))
    unlabelled = sum(not table.cell(row, "label") for row in table.rows)
    lines = table.lines(times) if unlabelled or table.has("speaker") else []
    if spans and unlabelled:
        table.notes.append(f"Rows with no label make no span: {unlabelled:,} of {len(table.rows):,}.")
    if wordless := sum(not (table.cell(row, "text") or table.cell(row, "label")) for row in table.rows):
        table.notes.append(f"Rows with no words are passed over: {wordless:,} of {len(table.rows):,}.")
    if lines and not table.has("line_ids"):
        check_overlaps(lines, [(span.start, span.end) for span in spans if span.text], file_name)
        spans = list(map(LineIndex(lines).with_line_ids, spans))
    return TranscriptDocument(format_name, lines, spans or None, table.notes)


class _TableReader:
    def __init__(
        self, header: TableHeader, rows: Iterable[TableRow], place: str, decimal_mark: str | None
    ) -> None:
        self.columns, self.place = header.columns, place
        self.indexes = {role: index for index, role in enumerate(self.columns)}
        self.rows = list(self._clean_rows(header, rows))
        self.decimal_mark = self._detect_decimal_mark() or decimal_mark
        unused = ", ".join(f"“{title}”" for title in header.unused)
        self.notes = [f"Columns that are not read: {unused}."] if unused else []

    def has(self, role: str) -> bool:
        return role in self.columns

    def cell(self, row: TableRow, role: str) -> str:
        cell = row.cells[self.indexes[role]] if role in self.indexes else ""
        # In Benchside's own tables, which have line ids, even “NA” is a real label.
        return "" if role == "label" and cell in _NO_LABEL and not self.has("line_ids") else cell

    def error(self, row: TableRow, cause: str) -> InputError:
        return InputError(f"{self.place} {row.number}: {cause}")

    def times(self) -> list[Times]:
        unit = self._detect_unit()
        starts = [self._seconds(row, "start", unit) for row in self.rows]
        ends = [self._end(row, start, unit) for row, start in zip(self.rows, starts, strict=True)]
        if unit == 1 and self._may_be_milliseconds(starts):
            self.notes.append(
                "Times are read as seconds. If they are milliseconds, call the column “start (ms)”."
            )
        guesses = starts
        if None in ends:
            self.notes.append("Where a row has no end, it lasts until the next begins.")
            texts = zip(starts, (self.cell(row, "text") for row in self.rows), strict=True)
            guesses = guess_ends(list(texts))
        return [
            (start, guess if end is None else end)
            for start, end, guess in zip(starts, ends, guesses, strict=True)
        ]

    def lines(self, times: list[Times]) -> list[TranscriptLine]:
        lines = []
        for row, (start, end) in zip(self.rows, times, strict=True):
            speaker, label = self.cell(row, "speaker") or None, self.cell(row, "speaker_label") or None
            if not self.has("speaker"):
                speaker, label = label, None
            if text := self.cell(row, "text"):
                row_id = self.cell(row, "id") or None
                lines.append(TranscriptLine(start, end, text, speaker, label, source_id=row_id))
        has_unique_ids = len({line.source_id for line in lines} - {None}) == len(lines)
        return sort_by_start(lines) if has_unique_ids else sort_and_number(lines)

    def spans(self, times: list[Times]) -> Iterator[LabelledSpan]:
        first_rows: dict[str, int] = {}
        for row, (start, end) in zip(self.rows, times, strict=True):
            cell = self.cell(row, "label")
            if not cell or not (labels := label_names(cell, f"{self.place} {row.number}")):
                continue
            span = new_span(start, end, labels, self.cell(row, "text"))
            if (row_id := self.cell(row, "id")) and first_rows.setdefault(row_id, row.number) != row.number:
                raise self.error(
                    row,
                    f"row {first_rows[row_id]} has the same id, “{row_id}”. Change or remove one of them.",
                )
            line_ids = re.findall(r"[\w-]+", self.cell(row, "line_ids"))
            yield replace(span, id=row_id or span.id, line_ids=tuple(line_ids), note=self.cell(row, "note"))

    def tiers(self, times: list[Times]) -> list[Tier]:
        tiers: dict[tuple[str, str], Tier] = {}
        for row, row_times in zip(self.rows, times, strict=True):
            name, participant = key = self.cell(row, "tier") or DEFAULT_TIER, self.cell(row, "speaker")
            if key not in tiers:
                tiers[key] = Tier(name, self.place, participant=participant)
            tiers[key].annotations.append(Annotation(row_times, self.cell(row, "text"), row.number))
        counts = Counter(name for name, _ in tiers)
        for tier in tiers.values():
            if counts[tier.id] > 1 and tier.participant and not tier.is_one_label:
                tier.id += f"@{tier.participant}"
        return list(tiers.values())

    def _clean_rows(self, header: TableHeader, rows: Iterable[TableRow]) -> Iterator[TableRow]:
        """Yield each row's used cells, skipping repeats of the header and rows where all are blank."""
        width, start = len(header.cells), self.columns["start"]
        positions = [column.position for column in self.columns.values()]
        for whole in rows:
            row = TableRow(whole.number, [unescape_formula(normalise(whole.at(n))) for n in positions])
            if any(map(str.strip, whole.cells[width:])):
                raise self.error(
                    row,
                    "there are more cells than the header has. Put text that holds the separator in quotes.",
                )
            if error_code := next((cell for cell in row.cells if cell in _SPREADSHEET_ERRORS), None):
                raise self.error(
                    row, f"a spreadsheet has put {error_code} in place of a cell. Type it again, after a '."
                )
            if any(row.cells) and self.cell(row, "start") != start.title:
                yield row

    def _detect_decimal_mark(self) -> str | None:
        """Take the decimal mark from the first time that can be read in only one way."""
        for cell in (self.cell(row, role) for row in self.rows for role in _TIME_ROLES):
            if _AMBIGUOUS.fullmatch(cell):
                continue
            if number := _DECIMAL.fullmatch(cell):
                return number[1]
            if (grouped := _GROUPED.fullmatch(cell)) and grouped[2]:
                return grouped[2]
        return None

    def _detect_unit(self) -> float:
        """Whisper's TSV is in milliseconds without saying so. As seconds, each word would take minutes."""
        for role in ("start", "end"):
            if self.has(role) and (stated := self.columns[role].unit):
                return stated
        if self.has("speaker_label"):  # Only Benchside writes this column, and it writes seconds.
            return 1
        paces = []
        for row in self.rows:
            start, end = (parse_number(self._number_text(row, role)) for role in ("start", "end"))
            if start is None or end is None or start % 1 or end % 1 or self.cell(row, "label"):
                return 1
            paces.append((end - start) / max(len(self.cell(row, "text")) / _LETTERS_PER_WORD, 1))
        if median(paces) < _MAX_SECONDS_PER_WORD:
            return 1
        self.notes.append("Times are read as milliseconds. If they are seconds, call the column “start (s)”.")
        return 0.001

    def _may_be_milliseconds(self, starts: list[float]) -> bool:
        are_whole = all(self.cell(row, "start").isdecimal() for row in self.rows)
        are_far_apart = max(starts) / len(starts) > _MAX_SECONDS_PER_ROW
        return not self.columns["start"].unit and are_whole and are_far_apart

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
        text, column = self.cell(row, role), self.columns[role]
        if not text:
            raise self.error(row, f"“{column.title}” is empty. Give the row a time, or remove it.")
        plain = self._number_text(row, role)
        number = parse_number(plain)
        seconds = parse_seconds(plain if number is None else round(number * (column.unit or unit), 6))
        if seconds is None and _FRAMES.fullmatch(text):
            raise self.error(
                row,
                f"“{text[:40]}” counts frames, and the table gives no frame rate. "
                "Export it with seconds or milliseconds.",
            )
        if seconds is None:
            raise self.error(
                row,
                f"“{column.title}” should be a time from 0 to {MAX_HOURS} hours, such as 83.5 or 0:01:23.5, "
                f"not “{text[:40]}”.",
            )
        return seconds

    def _number_text(self, row: TableRow, role: str) -> str:
        """Return the cell without its thousands separators."""
        text = self.cell(row, role).strip("[]")
        if not (grouped := _GROUPED.fullmatch(text)):
            return text
        if ambiguous := _AMBIGUOUS.fullmatch(text):
            if ambiguous[1] == (self.decimal_mark or "."):
                return text.replace(",", ".")
            if self.decimal_mark is None:
                readings = " or ".join(text.replace(",", mark) for mark in (".", ""))
                raise self.error(row, f"“{text}” could be {readings}. Write one of those.")
        return text.replace(grouped[1], "").replace(",", ".")
