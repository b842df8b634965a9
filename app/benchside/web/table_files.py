"""A table as a file to download."""

from typing import Literal

from fastapi import Response

from benchside.core.errors import InputError
from benchside.formats import bar_charts, paper_tables
from benchside.formats.paper_tables import Table
from benchside.web.pages import download

TableFormat = Literal["csv", "tex"]

_WRITERS = paper_tables.WRITERS | {"svg": bar_charts.as_svg}


def download_table(table: Table, subject: str, extension: TableFormat | Literal["svg"]) -> Response:
    """The file's name has no spaces, which would be awkward in LaTeX."""
    if not table.rows:
        raise InputError(f"“{table.title}” has no figures yet, so there is nothing to download.")
    name = "-".join([*subject.split(), *table.title.lower().split()])
    return download(_WRITERS[extension](table).encode(), f"{name}.{extension}")
