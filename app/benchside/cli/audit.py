import json
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column, Table
from rich.text import Text

from benchside.analysis.audit import GroupAudit, picked_by, summary
from benchside.analysis.checks import CHECKS
from benchside.analysis.items import title_with_id
from benchside.cli.encoding import Encoding
from benchside.cli.score_tables import results_console
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.wording import counted
from benchside.questions.file_audit import TIMELINE, FileFinding, audit_files

MAX_EXAMPLES = 5
CHECK_TITLES = {name: check.title for name, check in CHECKS.items()} | {
    "timeline": "Fault in a timeline",
    "timeline_gap": "Gap in a timeline",
}


def audit(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help=f"Question files, timelines, or folders with vqa.json or {TIMELINE}."
        ),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the audit, and every finding, as JSON.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Check questions for shortcuts and faults, and validate timelines."""
    groups, findings = audit_files(paths)
    if as_json:
        typer.echo(json.dumps({"groups": summary(groups), "findings": findings}, indent=2))
    else:
        _print(groups, findings)
    if invalid := [each for each in findings if each["check"] == "timeline"]:
        raise InputError(f"{invalid[0]['file']} is not a valid timeline. {invalid[0]['message']}")


def _print(groups: dict[str, GroupAudit], findings: list[FileFinding]) -> None:
    console = results_console()
    for group in groups.values():
        title = normalise(title_with_id(group.title))
        caveat = ", too few to show a shortcut" if group.is_too_small else ""
        heading = f"{title}: {counted(group.n, 'item')}{caveat}. Chance is {group.chance:.1f}%."
        console.print(Text(heading, "bold"))
        accuracy = Column("Accuracy", justify="right")
        table = Table("Always picking", accuracy, "95% interval", "", box=None, pad_edge=False)
        for rule, result in group.results.items():
            verdict = f"shortcut, on {counted(len(result.blamed), 'item')}" if result.is_shortcut else ""
            interval = f"{result.low:.1f} to {result.high:.1f}"
            table.add_row(picked_by(rule), f"{result.accuracy:.1f}%", interval, verdict)
        console.print(table, "")
    for check, failed in grouped(findings, lambda each: each["check"]).items():
        console.print(Text(f"{CHECK_TITLES[check]}: {counted(len(failed), 'finding')}", "bold"))
        for each in failed[:MAX_EXAMPLES]:
            console.print(Text("  " + normalise(f"{each['file']}, {each['key']}: {each['message']}")))
        if failed[MAX_EXAMPLES:]:
            console.print(Text("  --json lists them all."))
    if not findings:
        console.print("No faults were found.")
    if not all(group.is_contrast for group in groups.values()):
        console.print(
            "Not tested for meaning: these rules go only by how the options look. "
            "To test that, import the items and evaluate a capable model blind."
        )
    elif groups:
        console.print("Not tested for meaning, but a whole contrast set is at chance by construction.")
