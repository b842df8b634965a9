"""Escapes cells that begin like a formula, which a spreadsheet would otherwise run."""

import csv
import io
import re
from collections.abc import Iterable

# Text that already looks escaped is escaped again, so that reading gives back exactly what was written.
_LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@]")


def escape_formula(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _LIKE_A_FORMULA.match(value) else value


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _LIKE_A_FORMULA.match(cell) else cell


def escaped_csv(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(escape_formula, row) for row in rows)
    return out.getvalue()
