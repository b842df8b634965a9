import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from benchside.analysis import scoring
from benchside.analysis.scoring import Score, Tally
from benchside.cli.files import files_in, read_file
from benchside.errors import InputError
from benchside.formats.eval_results import ResultRow, read_results
from benchside.formats.text import normalise

_FIGURES = ("Items", "Correct", "Wrong", "Unparsed", "Failed", "Accuracy", "Chance")


def score(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE_OR_FOLDER...", help="Result files, or folders with eval_results*.json."),
    ],
    strict: Annotated[
        bool, typer.Option("--strict", help="Read replies by the published rule, from their last line alone.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the combined score as JSON.")] = False,
) -> None:
    """Score result files, by stage and beside chance."""
    files = {path: _read_rows(path) for path in files_in(paths, "eval_results*.json")}
    rows = [row for file_rows in files.values() for row in file_rows]
    combined = scoring.score(rows, strict)
    differences = scoring.count_rule_differences(rows)
    if as_json:
        groups = {name: asdict(tally) for name, tally in combined.groups.items()}
        report = asdict(combined.overall) | {"groups": groups, "rule_differences": differences}
        typer.echo(json.dumps(report, indent=2))
        return
    for path, file_rows in files.items():
        print_score(str(path), scoring.score(file_rows, strict))
    if len(files) > 1:
        print_score(f"All {len(files)} files", combined)
    typer.echo(
        f"Benchside's rule and the published one (--strict) differ on {differences} of {len(rows)} rows."
    )


def print_score(title: str, score: Score) -> None:
    figures = (Column(heading, justify="right", no_wrap=True) for heading in _FIGURES)
    table = Table(Column("Stage", overflow="fold"), *figures, box=None, pad_edge=False)
    for name, tally in score.groups.items():
        table.add_row(Text(normalise(name)), *_cells(tally))
    table.add_row("overall", *_cells(score.overall), style="bold")
    console = Console()
    console.print(Text(normalise(title), style="bold"), soft_wrap=True)
    console.print(table, "")


def _cells(tally: Tally) -> list[str]:
    counts = (tally.n, tally.correct, tally.wrong, tally.unparsed, tally.failed)
    return [*map(str, counts), f"{tally.accuracy:.1f}%", f"{tally.chance:.1f}%"]


def _read_rows(path: Path) -> list[ResultRow]:
    rows = list(read_results(read_file(path), str(path)).rows)
    if not rows:
        raise InputError(f"{path} has no rows under “results”, so there is nothing to score.")
    return rows
