"""Tables with a header: BORIS's, ELAN's with a column for each tier, or an ordinary one."""

from collections.abc import Iterator

from benchside.formats.boris import read_boris
from benchside.formats.columns import (
    TableRow,
    elan_tier_columns,
    is_boris_header,
    merge_units_row,
    read_header,
)
from benchside.formats.table import read_table
from benchside.formats.transcript_document import TranscriptDocument


def read_headed(
    format_name: str, header: TableRow, rows: list[TableRow], place: str, decimal_mark: str | None = None
) -> TranscriptDocument:
    if rows and (merged := merge_units_row(header, rows[0])):
        header, rows = merged, rows[1:]
    if is_boris_header(header.cells):
        return read_boris(header, rows, place, decimal_mark)
    if tiers := elan_tier_columns(header.cells):
        titles = ["" if n in tiers else title for n, title in enumerate(header.cells)]
        columns = read_header([*titles, "text"], f"{place} {header.number}").columns
        times = [columns[role] for role in ("start", "end", "duration") if role in columns]
        positions = [column.position for column in times]
        tier_rows = (row for tier in tiers for row in _tier_rows(header, rows, positions, tier, tiers))
        header_row = TableRow(header.number, ["tier", "text", *(column.title for column in times)])
        return read_table("ELAN table", header_row, tier_rows, place, decimal_mark)
    return read_table(format_name, header, rows, place, decimal_mark)


def _tier_rows(
    header: TableRow, rows: list[TableRow], times: list[int], tier: int, tiers: list[int]
) -> Iterator[TableRow]:
    """Yield a row for each annotation. ELAN repeats a sentence beside each of its words, and that is one."""
    held, previous = None, TableRow(0, [])
    for row in rows:
        if not (value := row.at(tier)):
            previous = row
            continue
        is_repeat = value == previous.at(tier) and any(_is_next_word(previous, row, n, value) for n in tiers)
        if held and is_repeat and len(times) > 1 and header.at(times[1]).startswith("End"):
            held.cells[3] = row.at(times[1])
        else:
            if held:
                yield held
            held = TableRow(row.number, [header.at(tier), value, *map(row.at, times)])
        previous = row
    if held:
        yield held


def _is_next_word(previous: TableRow, row: TableRow, position: int, sentence: str) -> bool:
    words = previous.at(position), row.at(position)
    return all(word and word != sentence and word in sentence for word in words)
