import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from benchside.analysis.scoring import score
from benchside.cli.options import BaseUrl, Drafts, InProject, Model, chosen_model, model_environment
from benchside.cli.output import folders_for, write_files
from benchside.cli.score import print_score
from benchside.cli.workers import require_done, wait_for
from benchside.db import open_home, transaction
from benchside.errors import InputError
from benchside.evaluation import service as evaluation
from benchside.formats.eval_results import blind_results_name, write_results
from benchside.jobs.estimates import estimate
from benchside.recordings.service import select_named


def evaluate(
    dataset: Annotated[str, Option(help="A recording, or a project for all its recordings.")],
    no_video: Annotated[bool, Option("--no-video", help="Withhold the video.")] = False,
    no_text: Annotated[bool, Option("--no-text", help="Withhold the transcript and all other text.")] = False,
    model: Model = None,
    base_url: BaseUrl = None,
    temperature: Annotated[float, Option(min=0, max=2)] = 0,
    drafts: Drafts = False,
    output_dir: Annotated[Path, Option(file_okay=False, help="Where the results file goes.")] = Path(),
    project: InProject = None,
) -> None:
    """Put accepted items to a model, blind, and score its answers."""
    if not (no_video and no_text):
        raise InputError("Benchside evaluates in the blind setting only. Pass --no-video --no-text.")
    open_home()
    with transaction() as db:
        selection = select_named(db, dataset, project)
        answerer = chosen_model(model, base_url, selection.project, "evaluate")
        options = evaluation.Evaluation(model=str(answerer), temperature=temperature, drafts=drafts)
        if answerer.hosted:
            requests = evaluation.planned_requests(db, selection, options)
            print(f"{answerer}: {estimate(db, selection.project.id, answerer, requests)}", file=sys.stderr)
        job = evaluation.start_run(db, selection, options, private=answerer.hosted)
        run = evaluation.run_of(db, job.id)
        asked = [each for each in selection.recordings if evaluation.results(db, run, each).rows]
        file_name = blind_results_name(answerer.id, temperature)
        folders = folders_for(output_dir, [each.name for each in asked], file_name)
    job = wait_for(job, model_environment(base_url))

    with transaction() as db:
        results = [evaluation.results(db, run, each) for each in asked]
    rows = [row for each in results for row in each.rows]
    # A run that got no reply at all would only replace good results with nothing.
    if any(row.response is not None for row in rows):
        print_score(f"{answerer.id}, blind", score(rows))
        for each in results:
            write_files(folders[each.dataset], {file_name: write_results(each)})
    require_done(job)
