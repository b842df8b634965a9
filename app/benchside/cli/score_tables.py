"""A score, as a table or as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from benchside.analysis.items import plain_title, title_with_id
from benchside.analysis.scoring import Score, Tally
from benchside.core.text import normalise
from benchside.core.wording import METRIC_NAMES, counted
from benchside.tasks.base import Task


def results_console() -> Console:
    """A table that goes to a file or a pipe keeps each of its rows on one line."""
    console = Console(soft_wrap=True)
    if not console.is_terminal:
        console.width = 200
    return console


def print_score(title: str, score: Score, task: Task | None = None) -> None:
    console, judged = results_console(), bool(task and task.judged)
    console.print(Text(normalise(title), style="bold"))
    kind, unit = "Group" if task else "Stage", "Answers" if score.circular else "Items"
    console.print(_table(score, kind, unit, judged=judged))
    if sets := score.whole_sets:
        share = f"{sets.correct:,} of {sets.n:,}, or {sets.accuracy:.1f}%. Chance is {sets.chance:.1f}%."
        console.print(Text(f"Contrast sets wholly right: {share}"))
    if score.circular:
        console.print("Right under every rotation:", _table(score.circular, "Stage", "Items"))
    if score.letters:
        console.print(Text(str(score.letters)))
    overall = score.overall
    if overall.failed:
        right = overall.correct + overall.wrong + overall.unparsed + overall.failed - overall.n
        stored = f" The letter stored for {right:,} of them is right, and counts." if right else ""
        incomplete = f"Incomplete: {counted(overall.failed, 'call')} gave no reply.{stored}"
        console.print(Text(incomplete))
    console.print()


def as_json(score: Score) -> dict[str, Any]:
    def figures(tally: Tally) -> dict[str, Any]:
        return {name: value for name, value in asdict(tally).items() if name != "figures"} | tally.figures

    report = figures(score.overall) | {"groups": {name: figures(each) for name, each in score.groups.items()}}
    if score.categories:
        report["categories"] = {name: figures(each) for name, each in score.categories.items()}
    if score.kinds:
        report["kinds"] = {name: figures(each) for name, each in score.kinds.items()}
    if score.whole_sets:
        report["whole_sets"] = figures(score.whole_sets)
    if score.letters:
        report["letters"] = asdict(score.letters)
    if score.circular:
        report["circular"] = as_json(score.circular)
    return report


def _table(score: Score, kind: str, unit: str, *, judged: bool = False) -> Table:
    """A benchmark's accuracy has the two decimals that its authors print."""
    digits = 1 if kind == "Stage" else 2

    def cells(tally: Tally) -> dict[str, str]:
        counts = {unit: tally.n, "Correct": tally.correct, "Wrong": tally.wrong}
        counts |= {"Left out" if judged else "Unparsed": tally.unparsed, "Failed": tally.failed}
        rates = {"Accuracy": tally.accuracy} | ({} if judged else {"Chance": tally.chance})
        return {
            **{name: str(count) for name, count in counts.items()},
            **{name: "–" if rate is None else f"{rate:.{digits}f}%" for name, rate in rates.items()},
            **{METRIC_NAMES[name]: f"{value:.2f}" for name, value in tally.figures.items()},
        }

    overall = cells(score.overall)
    figures = (Column(heading, justify="right", no_wrap=True) for heading in overall)
    table = Table(Column(kind, overflow="fold"), *figures, box=None, pad_edge=False)
    for title, tally in _rows(score):
        table.add_row(Text(title), *(cells(tally).get(heading, "") for heading in overall))
    table.add_row("overall", *overall.values(), style="bold")
    return table


def _rows(score: Score) -> Iterator[tuple[str, Tally]]:
    """The contrast items and the written ones come under the stage that they divide."""
    divided = normalise(" and ".join(map(plain_title, score.stages_with_sets)))
    for name, tally in score.groups.items():
        yield normalise(title_with_id(name)), tally
        if name in score.stages_with_sets[-1:]:
            yield from ((f"  {divided}, {kind}", each) for kind, each in score.kinds.items())
    yield from ((normalise(name), tally) for name, tally in score.categories.items())
