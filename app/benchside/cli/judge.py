from pathlib import Path
from typing import Annotated

from sqlmodel import Session
from typer import Option

from benchside.cli import options, reports
from benchside.cli.datasets import select_dataset
from benchside.cli.encoding import Encoding
from benchside.cli.new_projects import HAS_WORK_TO_RESUME, remove_new_projects_on_error
from benchside.cli.output import warn, write_files
from benchside.cli.progress import require_done, wait_for
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Run
from benchside.evaluation import judgements
from benchside.formats.files import read_file
from benchside.imports import benchmark_results
from benchside.imports.benchmark_results import BenchmarkResultsFile
from benchside.jobs.estimates import estimate
from benchside.recordings.service import tidy_name
from benchside.tasks import detection
from benchside.tasks.cvrr import Cvrr, judge_results


@remove_new_projects_on_error(unless=HAS_WORK_TO_RESUME)
def judge(
    dataset: Annotated[
        str,
        Option("--dataset", "--cvrr_dataset_path", help="A project, a recording, or CVRR-ES's folder."),
    ],
    predictions: Annotated[
        Path | None,
        Option("--pred_path", help="CVRR-ES predictions. By default, the dataset's unjudged runs."),
    ] = None,
    output_dir: Annotated[
        Path | None, Option("--output-dir", "--output_dir", file_okay=False, help="Where judge results go.")
    ] = None,
    model: options.Model = None,
    provider: options.Provider = None,
    base_url: options.BaseUrl = None,
    api_key: options.ApiKey = None,
    proxy: options.Proxy = None,
    custom_runner: options.CustomRunner = None,
    custom_config: options.CustomConfig = None,
    project: options.InProject = None,
    encoding: Encoding = None,
) -> None:
    """Have a model judge open answers, and score its verdicts."""
    open_home()
    in_project = select_dataset(dataset, project, None, with_media=False).selection.project
    judge_model = options.chosen_model(model, in_project, "judge", provider)
    environment = options.model_environment(
        [judge_model], base_url, api_key, proxy, custom_runner, custom_config
    )
    with transaction() as db:
        if predictions:
            runs = [_run_of(db, in_project.id, predictions, judge_model)]
        else:
            runs = list(judgements.unjudged_runs(db, in_project.id, judge_model))
        pending = judgements.pending_requests(db, [run.id for run in runs], judge_model)
        if judge_model.hosted and pending:
            cost = estimate(db, in_project.id, judge_model, (each.request for each in pending))
            warn(f"{judge_model}: {cost}")
        job = judgements.start(db, runs, judge_model, private=not judge_model.builtin) if pending else None
    job = job and wait_for(job, environment)
    for number, run in enumerate(runs, 1):
        answers = reports.answers_of(run)
        reports.print_answers(run, Cvrr(), answers)
        if output_dir:
            subfolder = f"{number}_{tidy_name(run.model[-90:])}" if len(runs) > 1 else ""
            write_files(output_dir / subfolder, judge_results(answers))
    if job:
        require_done(job)


def _run_of(db: Session, project_id: str, path: Path, judge_model: ModelName) -> Run:
    """Return the stored run with these predictions, or a new one if there is none or another judge has it."""
    files = [
        BenchmarkResultsFile(task, file, read_file(file))
        for task, file in detection.detect_files([path]).answers
        if task.judged and path in (file, file.parent)
    ]
    match benchmark_results.read(db, project_id, files, None, warnings=[]):
        case [predicted] if not any(each.verdict for each in predicted.answers.values()):
            run = benchmark_results.find_run(db, project_id, predicted, judges=["", judge_model.label])
            return run or benchmark_results.add_run(db, project_id, predicted)
    raise InputError(
        f"{path} should hold one model's predictions: <dimension>.json, each a list of {{Q, A}}."
    )
