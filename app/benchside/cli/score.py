import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from benchside.analysis import scoring
from benchside.analysis.answers import PARSER_VERSION
from benchside.cli import score_tables
from benchside.cli.encoding import Encoding
from benchside.cli.output import warn
from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.wording import counted
from benchside.formats.benchmark_questions import BenchmarkAnswer
from benchside.formats.eval_results import EvalResults, read_results, unknown_keys
from benchside.formats.files import files_in, read_file
from benchside.formats.jsonfile import read_json
from benchside.formats.results_name import RESULTS_GLOB
from benchside.tasks import detection
from benchside.tasks.cvrr import JUDGED_FOLDER
from benchside.tasks.detection import BenchmarkFile
from benchside.tasks.hard_results import only_hard


def score(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE_OR_FOLDER...", help="Result files, or folders of them."),
    ] = None,
    predictions: Annotated[
        Path | None,
        typer.Option(
            "--pred",
            "--judge_results_path",
            help="A result file or folder, as the benchmarks' own scripts take it.",
        ),
    ] = None,
    truth: Annotated[
        Path | None, typer.Option("--gt", help="A benchmark's questions, if they are not among the files.")
    ] = None,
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
    encoding: Encoding = None,
) -> None:
    """Score result files, by group and beside chance."""
    paths = list(paths or [])
    if predictions:
        paths.append(predictions)
    if not paths:
        raise InputError("Name a result file or a folder.")
    found = detection.detect_files(paths)
    if truth:
        found = _with_ground_truth(truth, found)
    if not found.answers:
        return _score_results(paths, hard_by, hard_only=hard_only, strict=strict, as_json=as_json)
    if found.others:
        raise InputError(f"{found.others[0]} is not of {found.answers[0].task.title}. Score it by itself.")
    if hard_only or hard_by or strict:
        raise InputError(
            "A published benchmark is scored by its own rule. Leave out --strict and the hard flags."
        )
    return _score_benchmarks(found, as_json=as_json, has_truth=bool(truth))


def _with_ground_truth(truth: Path, found: detection.DetectedFiles) -> detection.DetectedFiles:
    """A file that looks like nothing is taken for answers, so that their reader names its fault."""
    if not (questions := detection.detect_files([truth]).questions):
        if truth.is_file():
            read_json(read_file(truth), str(truth))  # names the fault, if the file is broken
        raise InputError(f"{truth} holds no benchmark's questions. Check --gt.")
    if found.answers:
        return detection.DetectedFiles(questions, found.answers, found.others)
    if answers := [BenchmarkFile(questions[0].task, each) for each in found.others if each.is_file()]:
        return detection.DetectedFiles(questions, answers)
    raise InputError("--gt goes with a published benchmark's results, and none are named.")


def _score_results(
    paths: Sequence[Path], hard_by: str | None, *, hard_only: bool, strict: bool, as_json: bool
) -> None:
    read = cache(_read)
    results = {path: read(path) for path in files_in(paths, RESULTS_GLOB)}
    files = {path: list(each.rows) for path, each in results.items()}
    if hard_only or hard_by:
        hard_by, files = only_hard(results, hard_by, read, strict=strict)
    rows = [row for file_rows in files.values() for row in file_rows]
    combined = scoring.score(rows, strict)
    differences = scoring.count_rule_differences(rows)
    if as_json:
        report = score_tables.as_json(combined) | {"rule_differences": differences, "hard_by": hard_by}
        rule = {"rule": "published" if strict else "benchside", "parser_version": PARSER_VERSION}
        print(json.dumps(report | rule, indent=2))
        return
    for path, file_rows in files.items():
        score_tables.print_score(str(path), scoring.score(file_rows, strict))
    if len(files) > 1:
        score_tables.print_score(f"All {len(files)} files", combined)
    if hard_by:
        print(f"These are the items that {normalise(hard_by)} missed blind. Its blind score means nothing.")
    print(f"Benchside's rule and the published one (--strict) differ on {differences} of {len(rows)} rows.")
    print(f"Replies were read by parser {PARSER_VERSION}.")


def _score_benchmarks(found: detection.DetectedFiles, *, as_json: bool, has_truth: bool) -> None:
    by_file = _read_answers(found, has_truth=has_truth)
    if as_json:
        if len(tasks := {task for task, _ in by_file}) > 1:
            raise InputError("These files are of different tasks, which have no score in common. Name one.")
        combined = [each for answers in by_file.values() for each in answers]
        # A benchmark's file holds the choices themselves, so no reply is parsed.
        report = score_tables.as_json(tasks.pop().score(combined)) | {"parser_version": None}
        print(json.dumps(report, indent=2))
        return
    for (task, path), answers in by_file.items():
        score_tables.print_score(str(path), task.score(answers), task)


def _read_answers(
    found: detection.DetectedFiles, *, has_truth: bool
) -> dict[BenchmarkFile, list[BenchmarkAnswer]]:
    """Read each file's answers, or each folder's where a run has a file for each group."""
    tasks = {each.task for each in found.answers}
    datasets = detection.read_datasets([each for each in found.questions if each.task in tasks])
    if has_truth and not datasets:
        raise InputError(f"--gt is of {found.questions[0].task.title}, and these results are not.")
    by_file: dict[BenchmarkFile, list[BenchmarkAnswer]] = {}
    for task, path in found.answers:
        if BenchmarkFile(task, path.parent / JUDGED_FOLDER / path.name) in found.answers:
            continue
        questions = detection.questions_of_task(datasets, task)
        answers = task.read_answers(read_file(path), path, questions)
        if task.judged and not any(each.verdict for each in answers):
            raise InputError(f"{path} holds answers that are not judged yet. Give it to `benchside judge`.")
        by_file.setdefault(BenchmarkFile(task, path.parent if task.judged else path), []).extend(answers)
        if questions and (unmatched := sum(not each.question.id for each in answers)):
            warn(f"{path}: {counted(unmatched, 'row')} matching no question still count.")
    return by_file


def _read(path: Path) -> EvalResults:
    results = read_results(read_file(path), str(path))
    if not results.rows:
        raise InputError(f"{path} has no rows under “results”, so there is nothing to score.")
    warn(*unknown_keys(results, str(path)))
    return results
