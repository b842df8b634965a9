"""BORIS's exports: aggregated events with a start and a stop, or one row for each START, STOP and POINT."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_number
from benchside.formats.columns import TableRow, role_of
from benchside.formats.table import read_table
from benchside.formats.transcript_document import TranscriptDocument

_NOTHING = ("", "NA", "None", "No focal subject")


def read_boris(
    header: TableRow, rows: list[TableRow], place: str, decimal_mark: str | None
) -> TranscriptDocument:
    """Each event is a span labelled with its behaviour. Its subject, modifiers and comments are the note."""
    table = _BorisTable(header, rows, place)
    if len(observations := table.distinct("observation id")) > 1:
        raise InputError(
            f"{place} {observations[1].number}: a second observation begins here. "
            "Export each recording's observation by itself."
        )
    titles, events = table.events()
    header_row = TableRow(header.number, [*titles, "label", "note"])
    document = read_table("BORIS", header_row, events, place, decimal_mark)
    notes = []
    if len(table.distinct("media file( name| path)?")) > 1:
        notes.append("The events are from several media files. Times run on from one file to the next.")
    if any(
        parse_number(offset.lstrip("-")) for row in rows[:1] for offset in table.cells(row, "time offset.*")
    ):
        notes.append("The observation has a time offset. Times are read as they are written.")
    return replace(document, notes=document.notes + notes)


class _BorisTable:
    def __init__(self, header: TableRow, rows: list[TableRow], place: str) -> None:
        self.header, self.place = header, place
        self.rows = [row for row in rows if any(row.cells) and row.cells != header.cells]
        self.titles = [normalise(title).casefold() for title in header.cells]
        self._positions: dict[str, list[int]] = {}

    def positions(self, pattern: str) -> list[int]:
        if pattern not in self._positions:
            self._positions[pattern] = [
                n for n, each in enumerate(self.titles) if re.fullmatch(pattern, each)
            ]
        return self._positions[pattern]

    def cells(self, row: TableRow, pattern: str) -> list[str]:
        cells = (normalise(row.at(position)) for position in self.positions(pattern))
        return [cell for cell in cells if cell not in _NOTHING]

    def distinct(self, pattern: str) -> list[TableRow]:
        """Return the first row with each value of a column."""
        firsts: dict[str, TableRow] = {}
        for row in self.rows:
            for value in self.cells(row, pattern)[:1]:
                firsts.setdefault(value, row)
        return list(firsts.values())

    def events(self) -> tuple[list[str], Iterator[TableRow]]:
        """Return the titles of the two time columns, and a row for each event."""
        start = self._column("start", "start.*", "time( \\(.*\\))?", ".*")
        if start is None:
            raise InputError(f"{self.place} {self.header.number}: give one column the name of “start”.")
        end = self._column("end", "stop.*", "(?!time offset).*")
        statuses = {self._status(row) for row in self.rows}
        if end is None and not statuses.isdisjoint(("START", "STOP", "POINT")):
            unit = "".join(re.findall(r" \(.*\)", self.header.at(start))) or " (s)"
            return [f"start{unit}", f"end{unit}"], self._paired(start)
        end = self._column("duration", ".*") if end is None else end
        if end is None:
            raise InputError(f"{self.place} {self.header.number}: give one column the name of “end”.")
        events = (self._event(row.at(start), row.at(end), row) for row in self.rows)
        return [self.header.at(start), self.header.at(end)], events

    def _column(self, role: str, *patterns: str) -> int | None:
        matches = (position for pattern in patterns for position in self.positions(pattern))
        return next((position for position in matches if role_of(self.header.at(position)) == role), None)

    def _status(self, row: TableRow) -> str:
        return "".join(self.cells(row, "status") or self.cells(row, "behaviou?r type")).upper()

    def _paired(self, time: int) -> Iterator[TableRow]:
        running: defaultdict[tuple[str, ...], dict[tuple[str, ...], TableRow]] = defaultdict(dict)
        for row in self.rows:
            starts = running[tuple(self.cells(row, "subject|behaviou?r"))]
            modifiers, status = tuple(self.cells(row, "modifier.*")), self._status(row)
            if status == "POINT":
                yield self._event(row.at(time), row.at(time), row)
            elif status == "START" and modifiers not in starts:
                starts[modifiers] = row
            elif status == "START":
                raise self._unpaired(starts[modifiers], "STOP")
            elif status != "STOP":
                raise InputError(f"{self.place} {row.number}: the event should be START, STOP or POINT.")
            elif modifiers in starts or len(starts) == 1:  # A STOP need not repeat the modifiers.
                first = starts.pop(modifiers) if modifiers in starts else starts.popitem()[1]
                yield self._event(first.at(time), row.at(time), first, row)
            else:
                raise self._unpaired(row, "START")
        for starts in running.values():
            for row in starts.values():
                raise self._unpaired(row, "STOP")

    def _event(self, start: str, end: str, *rows: TableRow) -> TableRow:
        remarks = (cell for row in rows for cell in self.cells(row, "subject|modifier.*|comment.*|notes?"))
        behaviour = "".join(self.cells(rows[0], "behaviou?r")[:1])
        return TableRow(rows[0].number, [start, end, behaviour, "; ".join(dict.fromkeys(remarks))])

    def _unpaired(self, row: TableRow, missing: str) -> InputError:
        return InputError(
            f"{self.place} {row.number}: this event has no {missing}. "
            "Fix the unpaired events in BORIS, and export them again."
        )
