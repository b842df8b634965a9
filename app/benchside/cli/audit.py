import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from benchside.analysis import checks, timeline
from benchside.analysis.audit import GroupAudit, summary
from benchside.analysis.audit import audit as audit_questions
from benchside.analysis.items import Question, RecordingFacts
from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import Period
from benchside.core.wording import counted
from benchside.formats.benchmark_questions import group_questions
from benchside.formats.document_kinds import DocumentKind, detect_kind
from benchside.formats.files import files_in, read_file
from benchside.formats.item_metadata import read_item_metadata
from benchside.formats.timeline import read_timeline
from benchside.formats.transcript import read_transcript
from benchside.formats.vqa import read_vqa
from benchside.tasks import detection
from benchside.tasks.base import Benchmark

TIMELINE = "ground_truth_actions.json"
EXAMPLES = 5

Finding = dict[str, str]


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
) -> None:
    """Check questions for shortcuts and faults, and validate timelines."""
    questions: list[Question] = []
    findings: list[Finding] = []
    found = detection.detect_files(paths)
    if found.answers and not found.questions:
        raise InputError(
            f"{found.answers[0].path} holds results, not questions, so there is nothing to audit."
        )
    for task, path in found.questions:
        for own in _published(task, path):
            questions += own
            findings += _faults(path, own, RecordingFacts())
    for path in files_in(found.others, "vqa.json", TIMELINE):
        data = read_file(path)
        kind = detect_kind(data, str(path))
        if kind == DocumentKind.TIMELINE:
            findings += _timeline_findings(path, data)
        elif kind == DocumentKind.VQA:
            own = list(_questions(path, data))
            questions += own
            findings += _faults(path, own, _ground_beside(path))
        else:
            raise InputError(f"{path} holds neither questions nor a timeline, so there is nothing to audit.")
    groups = audit_questions(questions)
    if as_json:
        typer.echo(json.dumps({"groups": summary(groups), "findings": findings}, indent=2))
    else:
        _print(groups, findings)
    if invalid := [each for each in findings if each["check"] == "timeline"]:
        raise InputError(f"{invalid[0]['file']} is not a valid timeline. {invalid[0]['message']}")


def _finding(path: Path, key: str, check: str, message: str) -> Finding:
    return {"key": key, "check": check, "message": message, "file": str(path)}


def _faults(path: Path, questions: list[Question], ground: RecordingFacts) -> list[Finding]:
    keys = {each.id: each.key for each in questions}
    return [
        _finding(path, keys[id_], check, message) for id_, check, message in checks.faults(questions, ground)
    ]


def _published(task: Benchmark, path: Path) -> Iterator[list[Question]]:
    """Video by video."""
    problems = detection.problems_in(task.read_questions(path, read_file), task)
    for video, own in group_questions(problems, "video").items():
        yield [
            Question(
                f"{path}:{each.id}",
                each.id,
                each.group,
                video,
                each.question,
                (each.answer, *each.distractors),
                caveat=each.caveat,
                checks=task.checks,
            )
            for each in own
        ]


def _timeline_findings(path: Path, data: bytes) -> Iterator[Finding]:
    for each in timeline.check_timeline(read_timeline(data, str(path))):
        yield _finding(path, f"{each.time:g}s", "timeline" if each.is_fault else "timeline_gap", each.message)


def _questions(path: Path, data: bytes) -> Iterator[Question]:
    for item in read_vqa(data, str(path)):
        options, now = (item.answer, *item.distractors), Period.parse(item.current_point)
        yield Question(f"{path}:{item.key}", item.key, item.stage, str(path), item.question, options, now)


def _ground_beside(path: Path) -> RecordingFacts:
    """What the rest of a recording's folder tells, where it is there."""
    folder, duration, intro = path.parent, None, 0.0
    if (file := folder / "item_metadata.json").is_file():
        metadata = read_item_metadata(read_file(file), str(file))
        duration, intro = metadata.duration, metadata.intro_seconds
    file = folder / "annotations" / TIMELINE
    entries = read_timeline(read_file(file), str(file)) if file.is_file() else []
    file = folder / "transcripts" / f"{folder.resolve().name}_transcript.json"
    lines = read_transcript(read_file(file), str(file)) if file.is_file() else []
    actions = sorted(Period(each.start, each.end) for each in entries if each.is_action)
    return RecordingFacts(duration, intro, actions, sorted(Period(each.start, each.end) for each in lines))


def _print(groups: dict[str, GroupAudit], findings: list[Finding]) -> None:
    console = Console(soft_wrap=True)
    for name, group in groups.items():
        heading = f"{normalise(name)}: {counted(group.n, 'item')}, chance {group.chance:.1f}%"
        console.print(Text(heading, "bold"))
        accuracy = Column("Accuracy", justify="right")
        table = Table("Rule", accuracy, "95% interval", "", box=None, pad_edge=False)
        for rule, result in group.results.items():
            verdict = f"shortcut, on {counted(len(result.blamed), 'item')}" if result.is_shortcut else ""
            table.add_row(rule, f"{result.accuracy:.1f}%", f"{result.low:.1f} to {result.high:.1f}", verdict)
        console.print(table, "")
    by_check = defaultdict(list)
    for each in findings:
        by_check[each["check"]].append(each)
    for check, own in by_check.items():
        console.print(Text(f"{check}: {counted(len(own), 'finding')}", "bold"))
        for each in own[:EXAMPLES]:
            console.print(Text("  " + normalise(f"{each['file']}, {each['key']}: {each['message']}")))
        if own[EXAMPLES:]:
            console.print(Text("  --json lists them all."))
    if not findings:
        console.print("No faults were found.")
