import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from benchside.analysis import scoring
from benchside.analysis.scoring import Score, Tally
from benchside.cli.files import files_in, read_file
from benchside.cli.hard_files import only_hard
from benchside.errors import InputError
from benchside.formats.eval_results import Results, read_results, unknown_keys
from benchside.formats.text import normalise
from benchside.wording import counted

_FIGURES = ("Correct", "Wrong", "Unparsed", "Failed", "Accuracy", "Chance")


def score(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE_OR_FOLDER...", help="Result files, or folders with eval_results*.json."),
    ],
    hard_only: Annotated[
        bool, typer.Option("--hard-only", help="Score only what the blind runs in the same folder missed.")
    ] = False,
    hard_by: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Whose blind runs, where several models have some.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Read replies by the published rule, from their last line alone.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the combined score as JSON.")] = False,
) -> None:
    """Score result files, by stage and beside chance."""
    read = cache(_read)
    results = {path: read(path) for path in files_in(paths, "eval_results*.json")}
    files = {path: list(each.rows) for path, each in results.items()}
    if hard_only or hard_by:
        hard_by, files = only_hard(results, hard_by, read, strict=strict)
    rows = [row for file_rows in files.values() for row in file_rows]
    combined = scoring.score(rows, strict)
    differences = scoring.count_rule_differences(rows)
    if as_json:
        report = _as_json(combined) | {"rule_differences": differences, "hard_by": hard_by}
        typer.echo(json.dumps(report, indent=2))
        return
    for path, file_rows in files.items():
        print_score(str(path), scoring.score(file_rows, strict))
    if len(files) > 1:
        print_score(f"All {len(files)} files", combined)
    if hard_by:
        typer.echo(
            f"These are the items that {normalise(hard_by)} missed blind. Its blind score means nothing."
        )
    typer.echo(
        f"Benchside's rule and the published one (--strict) differ on {differences} of {len(rows)} rows."
    )


def print_score(title: str, score: Score) -> None:
    console = Console()
    console.print(Text(normalise(title), style="bold"), soft_wrap=True)
    console.print(_table(score, "Answers" if score.circular else "Items"))
    if score.circular:
        console.print("Right under every rotation:", _table(score.circular, "Items"))
    if score.letters:
        console.print(Text(f"Letters chosen: {score.letters}"), soft_wrap=True)
    if score.overall.failed:
        console.print(Text(f"Incomplete: {counted(score.overall.failed, 'call')} gave no reply."))
    console.print()


def _table(score: Score, unit: str) -> Table:
    figures = (Column(heading, justify="right", no_wrap=True) for heading in (unit, *_FIGURES))
    table = Table(Column("Stage", overflow="fold"), *figures, box=None, pad_edge=False)
    for name, tally in score.groups.items():
        table.add_row(Text(normalise(name)), *_cells(tally))
    table.add_row("overall", *_cells(score.overall), style="bold")
    return table


def _cells(tally: Tally) -> list[str]:
    counts = (tally.n, tally.correct, tally.wrong, tally.unparsed, tally.failed)
    return [*map(str, counts), f"{tally.accuracy:.1f}%", f"{tally.chance:.1f}%"]


def _as_json(score: Score) -> dict[str, Any]:
    def figures(tally: Tally) -> dict[str, Any]:
        return asdict(tally) | {"wrong": tally.wrong}

    report = figures(score.overall) | {"groups": {name: figures(each) for name, each in score.groups.items()}}
    if score.letters:
        report["letters"] = asdict(score.letters)
    if score.circular:
        report["circular"] = _as_json(score.circular)
    return report


def _read(path: Path) -> Results:
    results = read_results(read_file(path), str(path))
    if not results.rows:
        raise InputError(f"{path} has no rows under “results”, so there is nothing to score.")
    for warning in unknown_keys(results, str(path)):
        typer.echo(warning, err=True)
    return results
