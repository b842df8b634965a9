"""A board as text. Models and groups are named by users, so each format escapes them."""

import re
from collections.abc import Callable, Iterator

from benchside.analysis.intervals import Estimate
from benchside.core.model_names import public_id
from benchside.core.text import normalise
from benchside.core.wording import METRIC_NAMES
from benchside.evaluation.leaderboard import captions
from benchside.evaluation.leaderboard.baselines import Cells
from benchside.evaluation.leaderboard.service import Board, BoardRow
from benchside.formats.formula_escaping import escaped_csv

OVERALL = "overall"
_CSV_COLUMNS = (
    *("model", "setting", "circular", "temperature", "details", "remarks", "rank"),
    *("group", "n", "accuracy", "low", "high", "correct", "wrong", "unparsed", "failed", "unasked"),
    *("over_blind", "over_blind_low", "over_blind_high", "over_blind_p", "over_next_p"),
    *("favoured_letter", "letter_bias", "input_tokens", "output_tokens", "rule", "item_set"),
    *("task", "own_accuracy", *METRIC_NAMES, "checked", "overruled", "parser_version"),
)
_LATEX = {each: f"\\{each}" for each in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "-": "-{}",
    "–": "--",
    "−": "$-$",
    "≈": r"$\approx$",
}


def as_csv(board: Board) -> str:
    """Each cell gets a line, unrounded. What applies to a whole row is on its overall line."""
    shared = {
        "rule": "published" if board.filters.strict else "benchside",
        "task": board.task.name,
        "item_set": f"set-{board.items.digest}",
    }
    lines = (line | shared for line in _csv_lines(board))
    rows = ([line.get(name, "") for name in _CSV_COLUMNS] for line in lines)
    return f"\ufeff{escaped_csv([_CSV_COLUMNS, *rows])}"


def as_markdown(board: Board) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", normalise(text))

    header, *body = _table(board, lambda value, rest: escaped(f"{value} {rest}"), escaped)
    lines = [header, ["---:", "---", *["---:"] * (len(header) - 2)]]
    lines += [each if len(each) > 1 else ["", f"**{each[0]}**", *[""] * (len(header) - 2)] for each in body]
    return "".join(f"| {' | '.join(each)} |\n" for each in lines) + f"\n{escaped(_caption(board))}\n"


def as_latex(board: Board) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"-\{\}(?!-)", "-", "".join(_LATEX.get(each, each) for each in normalise(text)))

    def stacked(value: str, rest: str) -> str:
        return rf"\shortstack[r]{{{escaped(value)}\\\scriptsize {escaped(rest)}}}" if rest else escaped(value)

    header, *body = _table(board, stacked, escaped)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{escaped(_caption(board))}}}",
        r"\resizebox{\linewidth}{!}{%",
        rf"\begin{{tabular}}{{rl{'r' * (len(header) - 2)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
    ]
    for each in body:
        heading = rf"\midrule \multicolumn{{{len(header)}}}{{l}}{{\emph{{{each[0]}}}}}"
        lines.append((" & ".join(each) if len(each) > 1 else heading) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table*}", ""])


WRITERS: dict[str, Callable[[Board], str]] = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def _caption(board: Board) -> str:
    legend = "≈ marks a row that is too close to the next to call."
    return f"{captions.scope(board)} {captions.method(board)} {legend}"


def _table(
    board: Board, figure: Callable[[str, str], str], text: Callable[[str], str]
) -> Iterator[list[str]]:
    """Yield the header, then lines of cells. A line with one cell is a heading."""

    def figures(cells: Cells, exact: bool = False, row: BoardRow | None = None) -> Iterator[str]:
        for name in board.items.columns:
            cell = cells.get(name)
            more = "".join(f", {each}" for each in captions.figures(board, row, name)) if row and cell else ""
            interval = f"[{cell.low:.1f}, {cell.high:.1f}] " if cell and not exact else ""
            yield figure(f"{cell.value:.1f}", f"{interval}n={cell.n}{more}") if cell else text("–")

    def gap(cell: Estimate) -> str:
        parts = f"{cell.value:+.1f}", f"[{cell.low:+.1f}, {cell.high:+.1f}]"
        return figure(*(each.replace("-", "−") for each in parts))

    with_gaps = any(row.over_blind for row in board.rows)
    names = (name or "Overall" for name in board.items.columns)
    yield [*map(text, ["Rank", "Model", *names]), *["Over blind"] * with_gaps]
    for title, rows in board.sections.items():
        yield [text(title)]
        for row in rows:
            tied = " ≈" if row.over_next and not row.over_next.gap.is_clear else ""
            notes = "; ".join([*row.details, *captions.remarks(row)])
            name = public_id(row.key.model) + (f" ({notes})" if notes else "")
            over_blind = [gap(row.over_blind.gap) if row.over_blind else ""] * with_gaps
            yield [text(f"{row.rank or '–'}{tied}"), text(name), *figures(row.cells, row=row), *over_blind]
    if board.baselines:
        yield ["For reference"]
    for each in board.baselines:
        if each.cells:
            name = each.name + (f" ({each.detail})" if each.detail else "")
            yield ["", text(name), *figures(each.cells, each.exact), *[""] * with_gaps]


def _csv_lines(board: Board) -> Iterator[dict[str, object]]:
    for row in board.rows:
        row_fields: dict[str, object] = {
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
            yield row_fields | _csv_cell(name, cell) | measured | (_csv_totals(row) if name is None else {})
    for each in board.baselines:
        for name, cell in each.cells.items():
            line = {"model": each.name, "details": each.hints.get(name, each.detail)} | _csv_cell(name, cell)
            yield line | ({"low": "", "high": ""} if each.exact else {})


def _csv_cell(name: str | None, cell: Estimate) -> dict[str, object]:
    return {"group": name or OVERALL, "n": cell.n, "accuracy": cell.value, "low": cell.low, "high": cell.high}


def _csv_totals(row: BoardRow) -> dict[str, object]:
    pool = row.pool
    totals: dict[str, object] = {"rank": row.rank, **pool.counts}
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
