"""Excel workbooks. Nothing is unpacked to disk, no formula is run and no link is followed."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from io import BytesIO
from itertools import chain, islice
from typing import Any
from zipfile import ZipFile

from benchside.core.errors import InputError
from benchside.formats.columns import MAX_COLUMNS, MAX_TITLE_ROWS, TableRow, header_score
from benchside.formats.jsonfile import check_count, check_size
from benchside.formats.records import as_text
from benchside.formats.table import read_table
from benchside.formats.transcript_document import TranscriptDocument

MAX_PARTS = 1000

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_SHEET_ROWS = 2**20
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
    document = read_table("Excel", header, rows, f"{name}, sheet “{title}”, row")
    for other in others:
        document.notes.append(f"The sheet “{other}” is not read. Save it as a file of its own.")
    return document


def _open_workbook(data: bytes, name: str) -> Any:
    # openpyxl is slow to import. It parses with defusedxml, which refuses entities.
    from openpyxl import load_workbook

    with ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
    check_count(len(parts), name, "parts", MAX_PARTS)
    # zipfile reads no more of a part than its stated size.
    check_size(sum(part.file_size for part in parts), f"{name}, once unpacked,")
    return load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)


def _best_table(book: Any, name: str) -> tuple[str, TableRow, list[TableRow], list[str]]:
    tables = []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        rows = _read_rows(sheet, name)
        top = list(islice(rows, MAX_TITLE_ROWS))
        header = max(top, key=lambda row: header_score(row.cells), default=None)
        if header and (score := header_score(header.cells)):
            tables.append((score, sheet.title, header, chain(top[top.index(header) + 1 :], rows)))
    if not tables:
        raise InputError(f"{name}, row 1: no row names the columns. Add one with “start”, “end” and “text”.")
    _, title, header, rest = max(tables, key=lambda table: table[0])
    return title, header, list(rest), [other for _, other, _, _ in tables if other != title]


def _read_rows(sheet: Any, name: str) -> Iterator[TableRow]:
    """Yield the rows that are not blank. Their size is counted, since many cells may share one long text."""
    sheet.reset_dimensions()  # Some programs state the dimensions wrongly.
    size = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        check_count(number, name, limit=_MAX_SHEET_ROWS)
        texts = [_cell_text(cell) for cell in cells[: MAX_COLUMNS + 1]]
        size += sum(map(len, texts)) + len(cells)
        check_size(size, f"{name}, once unpacked,")
        if any(texts):
            yield TableRow(number, texts)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value)
    if isinstance(value, datetime) and value.year <= 1900:
        value -= _DAY_ZERO
    if not isinstance(value, timedelta):
        return as_text(value) or ("" if value is None else str(value))
    minutes, seconds = divmod(value.total_seconds(), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    # Excel takes a typed “1:23” for hours and minutes, which is seldom what was meant.
    if "s" not in cell.number_format.lower():
        return f"{clock} (hours and minutes?)"
    return f"{clock}:{seconds:06.3f}"
