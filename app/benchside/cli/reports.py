"""What is printed and written when runs have ended."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchside.analysis.hardness import Hardness, hardness_by_set
from benchside.analysis.items import title_with_id
from benchside.analysis.result_sets import with_set_keys
from benchside.analysis.scoring import Outcome, mark_row, outcome_of, score
from benchside.cli.output import write_files
from benchside.cli.score_tables import print_score
from benchside.core.wording import applicable, counted
from benchside.db import transaction
from benchside.db.tables import Run
from benchside.evaluation import answers
from benchside.evaluation import service as evaluation
from benchside.evaluation.hard_items import in_stage_order
from benchside.evaluation.plans import EvaluationPlan
from benchside.formats import hub
from benchside.formats.benchmark_questions import BenchmarkAnswer
from benchside.formats.conditions import BLIND, Condition
from benchside.formats.eval_results import write_results
from benchside.formats.jsonfile import write_json
from benchside.recordings.service import tidy_name
from benchside.tasks.base import Benchmark, Task


class ItemOutcome(NamedTuple):
    source: str  # a recording or a benchmark
    group: str
    key: str
    outcome: Outcome
    set_keys: frozenset[str] | None = None


def report_run(run: Run, folders: dict[str, Path]) -> list[ItemOutcome]:
    with transaction() as db:
        results = evaluation.results(db, run)
    rows = [row for each in results for row in each.rows]
    # A run that got no reply at all would only replace good results with nothing.
    if any(row.response is not None for row in rows):
        print_score(_title(run), score(rows))
        for each in results:
            write_files(folders[each.dataset], {str(evaluation.name_of(run)): write_results(each)})
    return [
        ItemOutcome(each.dataset, row.stage, row.key, mark_row(row), keys)
        for each in results
        for row, keys in with_set_keys(each.rows)
    ]


def report_benchmark(run: Run, task: Benchmark, plan: EvaluationPlan, out: Path) -> list[ItemOutcome]:
    with transaction() as db:
        questions = list(answers.questions_of(db, task, plan.recording_ids).values())
    given = answers_of(run)
    if any(each.reply is not None for each in given):
        print_answers(run, task, given)
        asked = questions or [each.question for each in given]
        write_files(out, task.write_answers(_label_of(run, task, plan), given, asked))
    return [
        ItemOutcome(task.title, each.question.group, each.question.id, outcome_of(each)) for each in given
    ]


def report_predictions(run: Run, task: Task, split: str | None, out: Path) -> None:
    """Write the file that a data set's authors import. The usual run's is named after its model alone."""
    with transaction() as db:
        given = answers.by_row_id(db, run)
    if not given:
        return
    if not task.has_answers:
        print(f"{_title(run)}: {counted(len(given), 'answer')}, and no score, since the key is hidden.")
        print("Send this file to the data set's authors:")
    parts = applicable(
        tidy_name(run.model[-100:]),
        split != hub.TEST and split,
        run.setting == str(BLIND) and "blind",
        *_run_labels(run),
        run.circular and "circular",
    )
    write_files(out, {f"predictions/{'_'.join(parts)}.json": write_json(given)})


def answers_of(run: Run) -> list[BenchmarkAnswer]:
    with transaction() as db:
        return list(answers.of_run(db, run, answers.asked_in(db, [run])).values())


def print_answers(run: Run, task: Benchmark, given: Sequence[BenchmarkAnswer]) -> None:
    if task.judged and not any(each.verdict for each in given):
        print(f"{_title(run)}: no verdicts yet.")
    else:
        print_score(_title(run), task.score([each for each in given if not task.awaits_judge(each)]), task)
    if empty := sum(task.judged and each.reply is not None and not each.reply.strip() for each in given):
        print(f"{counted(empty, 'empty prediction')} left out of the score.")
    if waiting := sum(map(task.awaits_judge, given)):
        print(f"{counted(waiting, 'answer')} still to be judged, with `benchside judge`.")


def _label_of(run: Run, task: Benchmark, plan: EvaluationPlan) -> str:
    """A benchmark's usual run is named after its model alone, and no other run overwrites it."""
    has_context = "context_seconds" in task.delivery_fields and run.setting != str(BLIND)
    parts = applicable(
        tidy_name(run.model[-100:]),
        (task.groups or run.setting != str(task.default_condition)) and run.setting,
        has_context and f"{plan.delivery.context_seconds:g}s",
    )
    return "_".join([*parts, *_run_labels(run)])


def _run_labels(run: Run) -> list[str]:
    return applicable(
        run.used.temperature and f"temp{run.used.temperature:g}",
        run.repeat and f"run{run.repeat}",
        run.part and tidy_name(run.part.removeprefix("_")),
    )


def print_hardness(item_outcomes: Iterable[ItemOutcome]) -> None:
    outcomes, set_of = defaultdict(list), {}
    for name, stage, key, outcome, set_keys in item_outcomes:
        outcomes[name, stage, key].append(outcome)
        if set_keys:
            set_of[name, stage, key] = name, set_keys
    kinds = hardness_by_set(outcomes, set_of)
    counts = Counter((name, stage, kind) for (name, stage, _), kind in kinds.items())
    for name, stage in in_stage_order(key[:2] for key in outcomes):
        figures = ", ".join(f"{counts[name, stage, kind]} {kind}" for kind in Hardness)
        print(f"{name}, {title_with_id(stage)}: {figures}")


def _title(run: Run) -> str:
    return ", ".join([run.model, Condition.parse(run.setting).title.lower(), *answers.details_of(run)])
