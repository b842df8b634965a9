"""Excel workbooks. Nothing is unpacked to disk, no formula is run and no link is followed."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from io import BytesIO
from itertools import islice
from typing import Any

from benchside.core.errors import InputError
from benchside.formats.columns import MAX_COLUMNS, MAX_TITLE_ROWS, TableRow, check_width, header_score
from benchside.formats.headed_tables import read_headed
from benchside.formats.jsonfile import check_count, check_size
from benchside.formats.records import as_text
from benchside.formats.transcript_document import TranscriptDocument
from benchside.formats.workbook_archive import MAX_SHEET_ROWS, WorkbookArchive

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_HEADER_ROW = 2000
_DAY_ZERO = datetime.fromisoformat("1899-12-31")


def is_workbook(head: bytes) -> bool:
    """Other archives and Office files match too, so that `read_xlsx` can refuse them with advice."""
    return head.startswith((_ZIP, _OLD_OFFICE))


def read_xlsx(data: bytes, name: str) -> TranscriptDocument:
    """Read the visible sheet with the best header, or the first of several equally good ones."""
    check_size(len(data), name)
    try:
        with warnings.catch_warnings(action="ignore"), closing(_open_workbook(data, name)) as book:
            title, header, rows, others = _best_table(book, name)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part happens to raise
        raise InputError(
            f"{name} is not a workbook that can be read: it is damaged, locked, or of another kind. "
            "Save it again as .xlsx or CSV."
        ) from error
    header.cells.extend([""] * (MAX_COLUMNS + 1 - len(header.cells)))  # Allow remarks beside the table.
    document = read_headed("Excel", header, rows, f"{name}, sheet “{title}”, row")
    for other in others:
        document.notes.append(f"The sheet “{other}” is not read. Save it as a file of its own.")
    return document


def _open_workbook(data: bytes, name: str) -> Any:
    archive = WorkbookArchive(data, name)
    # openpyxl is slow to import. It expands no entities.
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.archive = archive
    reader.read()
    return reader.wb


def _best_table(book: Any, name: str) -> tuple[str, TableRow, list[TableRow], list[str]]:
    tables, reader = [], _SheetReader(name)
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        top = list(islice(reader.rows(sheet, _MAX_HEADER_ROW), MAX_TITLE_ROWS))
        header = max(top, key=lambda row: header_score(row.cells), default=None)
        if header and (score := header_score(header.cells)):
            tables.append((score, sheet, header))
    if not tables:
        raise InputError(f"{name}, row 1: no row names the columns. Add one with “start”, “end” and “text”.")
    _, best, header = max(tables, key=lambda table: table[0])
    check_width(header.cells, f"{name}, sheet “{best.title}”, row {header.number}")
    rows = [row for row in reader.rows(best, MAX_SHEET_ROWS + 1) if row.number > header.number]
    return best.title, header, rows, [sheet.title for _, sheet, _ in tables if sheet is not best]


class _SheetReader:
    """Counts the size of all that it reads, since many cells may share one long text."""

    def __init__(self, name: str) -> None:
        self.name, self.size = name, 0

    def rows(self, sheet: Any, last: int) -> Iterator[TableRow]:
        """Yield the rows that are not blank."""
        sheet.reset_dimensions()  # Some programs state the dimensions wrongly.
        for number, cells in enumerate(islice(sheet.iter_rows(), last), 1):
            if number > MAX_SHEET_ROWS:
                check_count(number, self.name, limit=MAX_SHEET_ROWS)
            if not cells:
                continue
            texts = ["" if cell.value is None else _cell_text(cell) for cell in cells[: MAX_COLUMNS + 1]]
            self.size += sum(map(len, texts)) + len(cells)
            check_size(self.size, f"{self.name}, once unpacked,")
            if any(texts):
                yield TableRow(number, texts)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value)
    if isinstance(value, datetime) and value.year <= 1900:
        value -= _DAY_ZERO
    if not isinstance(value, timedelta):
        return as_text(value) or str(value)
    minutes, seconds = divmod(value.total_seconds(), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    # Excel takes a typed “1:23” for hours and minutes, which is seldom what was meant.
    if "s" not in cell.number_format.lower():
        return f"{clock} (hours and minutes?)"
    return f"{clock}:{seconds:06.3f}"
