"""A board as text. Models and groups are named by users, so each format escapes them."""

import re
from collections.abc import Callable, Iterator

from benchside.analysis.intervals import Estimate
from benchside.core.model_names import public_id
from benchside.core.text import normalise
from benchside.core.wording import METRIC_NAMES
from benchside.evaluation.leaderboard import captions, chart, tables
from benchside.evaluation.leaderboard.service import Board, BoardRow
from benchside.formats import paper_tables

OVERALL = "overall"
_Line = dict[str, paper_tables.Cell]
_CSV_COLUMNS = (
    *("model", "setting", "circular", "temperature", "details", "remarks", "rank"),
    *("group", "n", "accuracy", "low", "high", "correct", "wrong", "unparsed", "failed", "unasked"),
    *("over_blind", "over_blind_low", "over_blind_high", "over_blind_p", "over_next_p"),
    *("favoured_letter", "letter_bias", "input_tokens", "output_tokens", "rule", "item_set"),
    *("task", "own_accuracy", *METRIC_NAMES, "checked", "overruled", "parser_version"),
)
_MAX_WAITING_FLOATS = 18
_GROUPING_COLUMNS = ("grouped_by", "part_of_a_set")


def as_csv(board: Board) -> str:
    """Each cell gets a line, unrounded. What applies to a whole row is on its overall line."""
    shared = {
        "rule": "published" if board.filters.strict else "benchside",
        "task": board.task.name,
        "split": board.split,
        "item_set": f"set-{board.items.digest}",
    }
    columns = (
        _CSV_COLUMNS + (_GROUPING_COLUMNS if board.filters.by else ()) + (("split",) if board.split else ())
    )
    lines = (line | shared for line in _csv_lines(board))
    rows = [[line.get(name, "") for name in columns] for line in lines]
    return paper_tables.as_csv(paper_tables.Table("Leaderboard", columns, rows))


def as_markdown(board: Board) -> str:
    return "\n".join(map(_markdown, tables.of_board(board)))


def as_latex(board: Board) -> str:
    """LaTeX stops when too many floats wait for a page, so a long export places each table at once."""
    written = list(map(paper_tables.as_latex, tables.of_board(board)))
    floats = sum(each.count(r"\begin{table") for each in written)
    return ("\\clearpage\n" if floats > _MAX_WAITING_FLOATS else "\n").join(written)


WRITERS: dict[str, Callable[[Board], str]] = {
    "csv": as_csv,
    "md": as_markdown,
    "tex": as_latex,
    "svg": chart.as_svg,
}


def _markdown(table: paper_tables.Table) -> str:
    def escaped(cell: paper_tables.Cell) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", normalise(table.text(cell)))

    lines = [list(map(escaped, table.headings)), ["---" if each == "l" else "---:" for each in table.columns]]
    for row in table.rows:
        cells = list(map(escaped, row))
        lines.append(cells if len(cells) > 1 else ["", f"**{cells[0]}**", *[""] * (len(table.headings) - 2)])
    caption = escaped(f"{table.title} {table.note}")
    return "".join(f"| {' | '.join(each)} |\n" for each in lines) + f"\n{caption}\n"


def _csv_lines(board: Board) -> Iterator[_Line]:
    for row in board.rows:
        row_fields: _Line = {
            "model": public_id(row.key.model),
            "setting": row.key.setting,
            "circular": row.key.circular,
            "temperature": "" if row.key.temperature is None else row.key.temperature,
            "details": "; ".join(row.details),
            "parser_version": "; ".join(map(str, row.parser_versions)),
            "remarks": "; ".join(captions.remarks(row)),
        }
        for name, cell in row.cells.items():
            measured = row.metrics.by_column.get(name, {})
            yield (
                row_fields
                | _csv_cell(board, name, cell)
                | measured
                | (_csv_totals(row) if name is None else {})
            )
    for each in board.baselines:
        for name, cell in each.cells.items():
            line: _Line = {"model": each.name, "details": each.hints.get(name, each.detail)}
            yield line | _csv_cell(board, name, cell) | ({"low": "", "high": ""} if each.exact else {})


def _csv_cell(board: Board, name: str | None, cell: Estimate) -> _Line:
    line: _Line = {"n": cell.n, "accuracy": cell.value, "low": cell.low, "high": cell.high}
    if name is None:
        return line | {"group": OVERALL}
    is_part = name in board.items.columns_with_part_of_a_set
    return line | {"group": name, "grouped_by": board.filters.by, "part_of_a_set": is_part}


def _csv_totals(row: BoardRow) -> _Line:
    pool = row.pool
    totals: _Line = {"rank": row.rank, **pool.counts}
    totals |= {"input_tokens": pool.input_tokens, "output_tokens": pool.output_tokens}
    if row.over_blind:
        gap = row.over_blind.gap
        totals |= {"over_blind": gap.value, "over_blind_p": gap.p}
        totals |= {"over_blind_low": gap.low, "over_blind_high": gap.high}
    if row.over_next:
        totals["over_next_p"] = row.over_next.gap.p
    if row.key.judge:
        totals |= {"checked": row.metrics.checked, "overruled": row.metrics.overruled}
    if pool.letters:
        totals |= {"favoured_letter": pool.letters.favourite, "letter_bias": pool.letters.excess}
    return totals
