import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from benchside.analysis.hardness import Hardness, hardness
from benchside.analysis.scoring import mark_row, score
from benchside.analysis.settings import BLIND, Setting
from benchside.cli import options
from benchside.cli.datasets import select_dataset
from benchside.cli.files import read_file
from benchside.cli.output import folders_for, write_files
from benchside.cli.score import print_score
from benchside.cli.workers import require_done, wait_for
from benchside.db import open_home, transaction
from benchside.errors import InputError
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.hardness import in_stage_order
from benchside.evaluation.models import Run
from benchside.evaluation.naming import particulars
from benchside.formats.eval_results import Results, write_results
from benchside.formats.text import encoding_of
from benchside.jobs.estimates import estimate
from benchside.prompts.answering import TEMPLATE, Delivery
from benchside.prompts.catalog import checked_template
from benchside.prompts.request import MOST_FRAMES
from benchside.recordings.models import Recording
from benchside.releases import service as releases


def evaluate(
    dataset: Annotated[str, Option(help="A recording, a project, or a folder with vqa.json.")],
    no_video: Annotated[bool, Option("--no-video", help="Withhold the video.")] = False,
    only_video: Annotated[bool, Option("--only-video", help="Give the video and nothing else.")] = False,
    no_goal: Annotated[bool, Option("--no-goal", help="Withhold GOAL spans and goal documents.")] = False,
    no_action: Annotated[bool, Option("--no-action", help="Withhold ACTION spans.")] = False,
    no_text: Annotated[bool, Option("--no-text", help="Withhold all text about the recording.")] = False,
    no_timestamps: Annotated[bool, Option("--no-timestamps", help="Give text without its times.")] = False,
    no_ground_truth: Annotated[bool, Option("--no-ground-truth", help="Withhold the timeline.")] = False,
    raw_transcript: Annotated[
        bool, Option("--raw-transcript", help="Give the transcript instead of spans and goals.")
    ] = False,
    model: options.Model = None,
    provider: options.Provider = None,
    base_url: options.BaseUrl = None,
    custom_runner: options.CustomRunner = None,
    custom_config: options.CustomConfig = None,
    temperature: Annotated[float, Option(min=0, max=2)] = 0,
    repeats: Annotated[int, Option(min=1, max=plans.MOST_REPEATS, help="How many runs to make.")] = 1,
    find_hard: Annotated[
        bool, Option("--find-hard", help="Make the three blind runs that find hard items.")
    ] = False,
    circular: Annotated[bool, Option("--circular", help="Ask under every rotation of the options.")] = False,
    release: options.OfRelease = None,
    drafts: options.Drafts = False,
    stage: Annotated[str | None, Option(help="Ask only the items of this stage.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Ask only the first items.")] = None,
    hard_only: Annotated[
        bool, Option("--hard-only", help="Ask only what the model has missed blind.")
    ] = False,
    hard_by: options.HardBy = None,
    frames: Annotated[
        int, Option(min=1, max=1000, help="How many, for a model that takes pictures.")
    ] = MOST_FRAMES,
    max_clip_seconds: Annotated[float | None, Option(min=1, help="Shorten stage1 clips to this.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Do not use the provider's video cache.")] = False,
    template: Annotated[
        Path | None, Option(help="A prompt template, which is sent exactly as it is.")
    ] = None,
    output_dir: Annotated[Path, Option(file_okay=False, help="Where result files go.")] = Path(),
    project: options.InProject = None,
) -> None:
    """Put accepted items to a model, and score its answers."""
    flags = (
        no_video,
        only_video,
        no_goal,
        no_action,
        no_text,
        no_timestamps,
        no_ground_truth,
        raw_transcript,
    )
    setting = Setting(*flags).checked()
    if find_hard and (
        setting not in (BLIND, Setting()) or temperature or repeats > 1 or circular or hard_only or hard_by
    ):
        raise InputError(
            "--find-hard chooses its own setting, temperatures and repeats. Leave those flags out."
        )
    if release and drafts:
        raise InputError("A release holds no drafts. Leave out --drafts or --release.")
    prompts = {TEMPLATE: _read_template(template)} if template else {}
    environment = options.model_environment(base_url, custom_runner, custom_config)
    open_home()
    selection = select_dataset(dataset, project, with_media=not (no_video or find_hard))
    with transaction() as db:
        answerer = options.chosen_model(
            model, base_url, selection.project, "evaluate", provider, custom_runner
        )
        plan = plans.Plan(
            model=str(answerer),
            sittings=plans.FINDING_HARD if find_hard else plans.sittings([setting], temperature, repeats),
            recording_ids=[each.id for each in selection.recordings],
            release_id=releases.named(db, selection.project.id, release).id if release else None,
            drafts=drafts,
            stage=stage,
            hard_by=hard_by or (answerer.id if hard_only else None),
            limit=limit,
            circular=circular,
            delivery=Delivery(frames=frames, max_clip_seconds=max_clip_seconds, cache=not no_cache),
            prompts=prompts,
        )
        exam = evaluation.prepare(db, selection.project, plan)
        if answerer.hosted:
            print(
                f"{answerer}: {estimate(db, selection.project.id, answerer, exam.requests())}",
                file=sys.stderr,
            )
        job = evaluation.start(db, selection.project.id, exam, private=answerer.provider != "builtin")
        asked = {item.recording_id for item, _ in exam.items}
        runs = evaluation.runs_of(db, job.id)
        folders = _folders(
            output_dir,
            [each for each in selection.recordings if each.id in asked],
            selection.recordings,
            runs[0],
        )
    job = wait_for(job, environment)
    with transaction() as db:
        results = [(run, evaluation.results(db, run)) for run in runs]
    for run, own in results:
        _report(run, own, folders)
    if find_hard:
        _print_hardness([each for _, own in results for each in own])
    require_done(job)


def _read_template(path: Path) -> str:
    data = read_file(path)
    try:
        return checked_template(data.decode(encoding_of(data)).removeprefix("\ufeff"), str(path))
    except UnicodeError as error:
        raise InputError(f"{path} is not text. Save it as UTF-8.") from error


def _folders(out: Path, asked: list[Recording], selected: Sequence[Recording], run: Run) -> dict[str, Path]:
    """A limited run of a project goes where the project's full run would."""
    names = [each.name for each in (selected if run.part else asked)]
    return folders_for(out, names, str(evaluation.name_of(run)))


def _report(run: Run, results: list[Results], folders: dict[str, Path]) -> None:
    rows, name = [row for each in results for row in each.rows], evaluation.name_of(run)
    # A run that got no reply at all would only replace good results with nothing.
    if any(row.response is not None for row in rows):
        print_score(", ".join([run.model, name.setting.title.lower(), *particulars(run)]), score(rows))
        for each in results:
            write_files(folders[each.dataset], {str(name): write_results(each)})


def _print_hardness(results: list[Results]) -> None:
    outcomes = defaultdict(list)
    for each in results:
        for row in each.rows:
            outcomes[each.dataset, row.stage, row.key].append(mark_row(row))
    counts = Counter((name, stage, hardness(own)) for (name, stage, _), own in outcomes.items())
    for name, stage in in_stage_order(key[:2] for key in outcomes):
        print(f"{name}, {stage}: " + ", ".join(f"{counts[name, stage, kind]} {kind}" for kind in Hardness))
