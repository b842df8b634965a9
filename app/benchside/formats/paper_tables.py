"""A table for a paper, as CSV or LaTeX. Its text may come from users, so each format escapes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchside.core.text import normalise
from benchside.formats.formula_escaping import escaped_csv

LINES_PER_PAGE = 40

_LATEX = {each: f"\\{each}" for each in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\symbol{34}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "-": "-{}",
    "–": "--",
    "−": "$-$",
    "≈": r"$\approx$",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "’": "'",
}


class Stacked(NamedTuple):
    """A figure with small print under it, such as its interval."""

    value: str
    detail: str


Cell = str | int | float | Stacked | None


@dataclass(frozen=True)
class Table:
    """A row with one cell is a heading over the rows that follow it. None is a figure that is undefined."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""  # follows the title in the caption
    decimals: int = 2  # CSV is never rounded
    alignment: str = ""  # `l` or `r` for each column; by default text is on the left and figures on the right
    wide: bool = False  # whether it spans both columns of a paper
    total: Sequence[Cell] = ()  # a last row, under a rule

    @property
    def columns(self) -> str:
        body = [row for row in self.rows if len(row) == len(self.headings)]
        places = range(len(self.headings))
        return self.alignment or "".join(
            "l" if all(isinstance(row[place], str) for row in body) else "r" for place in places
        )

    def text(self, cell: Cell) -> str:
        match cell:
            case None:
                return "–"
            case Stacked(value, detail):
                return f"{value} {detail}".strip()
            case int():
                return f"{cell:,}".replace("-", "−")
            case float():
                return f"{cell:z,.{self.decimals}f}".replace("-", "−")
        return cell


def as_csv(table: Table) -> str:
    """The byte order mark tells Excel that the file is UTF-8."""
    rows = filter(None, [table.headings, *table.rows, table.total])
    cells = ([table.text(cell) if isinstance(cell, Stacked) else cell for cell in row] for row in rows)
    return f"\ufeff{escaped_csv(cells)}"


def as_latex(table: Table) -> str:
    """A table that is wider than the text is shrunk, and one that is longer than a page is continued."""
    first, *others = _pages([*table.rows, table.total] if table.total else table.rows)
    floats = [_float(table, f"{table.title.removesuffix('.')}. {table.note}", first)]
    floats += [_float(table, f"{table.title} (continued)", rows) for rows in others]
    needs = "% Needs \\usepackage{booktabs,graphicx}\n"
    if not all(each.isascii() for each in floats):
        needs += (
            "% pdfLaTeX also needs \\usepackage[T1]{fontenc}, and prints a letter that it lacks as U+….\n"
        )
    return needs + "\n".join(floats)


WRITERS: dict[str, Callable[[Table], str]] = {"csv": as_csv, "tex": as_latex}


def escape_latex(text: str) -> str:
    return re.sub(r"-\{\}(?!-)", "-", "".join(_LATEX.get(each, each) for each in normalise(text)))


def _pages(rows: Sequence[Sequence[Cell]]) -> list[list[Sequence[Cell]]]:
    pages: list[list[Sequence[Cell]]] = [[]]
    lines = 0
    for row in rows:
        if lines >= LINES_PER_PAGE and row is not rows[-1]:
            pages.append([])
            lines = 0
        pages[-1].append(row)
        lines += 2 if any(isinstance(cell, Stacked) and cell.detail for cell in row) else 1
    return pages


def _float(table: Table, caption: str, rows: Sequence[Sequence[Cell]]) -> str:
    environment = "table*" if table.wide else "table"
    lines = [
        r"\centering",
        rf"\caption{{{escape_latex(caption)}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{table.columns}}}",
        r"\toprule",
        " & ".join(map(escape_latex, table.headings)) + r" \\",
        *_body(table, rows),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    fallbacks = _fallbacks("".join(lines))
    return "\n".join([rf"\begin{{{environment}}}", *fallbacks, *lines, rf"\end{{{environment}}}", ""])


def _body(table: Table, rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    width = len(table.headings)
    for number, row in enumerate(rows):
        cells = [_cell(table, cell) for cell in row]
        if len(cells) == 1 < width:
            yield rf"\midrule \multicolumn{{{width}}}{{l}}{{\emph{{{cells[0]}}}}} \\"
            continue
        if number == 0 or row is table.total:
            yield r"\midrule"
        yield " & ".join(cells) + r" \\"


def _cell(table: Table, cell: Cell) -> str:
    if isinstance(cell, Stacked) and cell.detail:
        value, detail = map(escape_latex, cell)
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{value}\\[-3pt]\scriptsize {detail}\end{{tabular}}"
    return escape_latex(table.text(cell))


def _fallbacks(latex: str) -> list[str]:
    """pdfLaTeX stops at a character that it has no definition for. Other engines never use these."""
    return [
        rf"\expandafter\providecommand\csname u8:\detokenize{{{each}}}\endcsname{{[U+{ord(each):04X}]}}"
        for each in sorted(set(latex))
        if not each.isascii()
    ]
