from pathlib import Path
from typing import Annotated

from typer import Option

from benchside.cli import options, reports
from benchside.cli.benchmarks import attach_videos, videos_of
from benchside.cli.datasets import SelectedDataset, select_dataset
from benchside.cli.encoding import Encoding
from benchside.cli.exported_datasets import link_published_videos, prepare_exported_videos
from benchside.cli.new_projects import HAS_WORK_TO_RESUME, remove_new_projects_on_error
from benchside.cli.output import folders_for, warn
from benchside.cli.progress import require_done, wait_for
from benchside.core.decoding import decode_verbatim
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.wording import applicable
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Run
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.plans import EvaluationPlan
from benchside.formats.conditions import BLIND, Condition
from benchside.formats.files import read_file
from benchside.jobs.estimates import estimate
from benchside.prompts.answer_requests import CONTEXT_SECONDS, DeliveryOptions
from benchside.prompts.catalog import checked_template
from benchside.prompts.sampling import FPS, MAX_FPS, MAX_RESOLUTION, MIN_FPS, MIN_RESOLUTION, RESOLUTION
from benchside.releases import service as releases
from benchside.tasks.base import Benchmark, Task
from benchside.tasks.hub import without_text
from benchside.tasks.registry import BENCHMARKS, TASKS


@remove_new_projects_on_error(unless=HAS_WORK_TO_RESUME)
def evaluate(
    dataset: Annotated[
        str, Option(help="A recording, a project, an exported or published folder, or a benchmark's files.")
    ],
    task: Annotated[str | None, Option(help=f"{', '.join(TASKS)}. By default, the dataset's own.")] = None,
    split: Annotated[str | None, Option(help="Of a published folder: test, or dev if it has one.")] = None,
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
    api_key: options.ApiKey = None,
    proxy: options.Proxy = None,
    custom_runner: options.CustomRunner = None,
    custom_config: options.CustomConfig = None,
    judge: Annotated[
        str | None, Option(help="A model that judges open answers as soon as they are in.")
    ] = None,
    temperature: Annotated[float, Option(min=0, max=2, help="The sampling temperature.")] = 0,
    repeats: Annotated[int, Option(min=1, max=plans.MAX_REPEATS, help="How many runs to make.")] = 1,
    find_hard: Annotated[
        bool, Option("--find-hard", help="Make the three blind runs that find hard items.")
    ] = False,
    circular: Annotated[bool, Option("--circular", help="Ask under every rotation of the options.")] = False,
    release: options.OfRelease = None,
    drafts: options.Drafts = False,
    stage: Annotated[str | None, Option(help="Ask only the items of this stage or group.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Ask only the first items.")] = None,
    hard_only: Annotated[
        bool, Option("--hard-only", help="Ask only what the model has missed blind.")
    ] = False,
    hard_by: options.HardBy = None,
    video_dir: options.VideoDir = None,
    frames: Annotated[
        int | None,
        Option(
            min=1, max=1000, help="How many, for a model that takes pictures: 32, or 64 in PerceptionComp."
        ),
    ] = None,
    sampling: Annotated[
        plans.Sampling | None,
        Option(help="By default, frames are focused on the cue or the options. Even ones are 480 px wide."),
    ] = None,
    resolution: Annotated[
        int | None,
        Option(min=MIN_RESOLUTION, max=MAX_RESOLUTION, help=f"A picture's longer side: {RESOLUTION} pixels."),
    ] = None,
    fps: Annotated[
        float | None,
        Option(
            min=MIN_FPS, max=MAX_FPS, help=f"Frames a second in a clip, and the most among stills: {FPS}."
        ),
    ] = None,
    context_seconds: Annotated[
        float, Option(min=0, max=1e6, help="The window around each moment, in Spacewalk-18's timed tasks.")
    ] = CONTEXT_SECONDS,
    force_thinking: Annotated[
        bool, Option("--force-thinking", help="In PerceptionComp, ask again when the think tags are missing.")
    ] = False,
    max_clip_seconds: Annotated[
        float | None, Option(min=1, help="Shorten the clips of Why questions to this.")
    ] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Do not use the provider's video cache.")] = False,
    template: Annotated[
        Path | None, Option(help="A prompt template, which is sent exactly as it is.")
    ] = None,
    output_dir: Annotated[Path, Option(file_okay=False, help="Where result files go.")] = Path(),
    project: options.InProject = None,
    encoding: Encoding = None,
) -> None:
    """Put accepted items to a model, and score its answers."""
    condition = Condition(
        no_video, only_video, no_goal, no_action, no_text, no_timestamps, no_ground_truth, raw_transcript
    ).checked(cli_flag)
    is_varied = temperature or repeats > 1 or circular or hard_only or hard_by
    if find_hard and (condition not in (BLIND, Condition()) or is_varied):
        raise InputError(
            "--find-hard chooses its own condition, temperatures and repeats. Leave those flags out."
        )
    if release and drafts:
        raise InputError("A release holds no drafts. Leave out --drafts or --release.")
    open_home()
    with_video = not (no_video or find_hard)
    chosen = select_dataset(dataset, project, task, with_media=with_video, split=split, video_dir=video_dir)
    in_project = chosen.selection.project
    if chosen.export:
        condition = without_text(condition)
    answerer = options.chosen_model(model, in_project, "evaluate", provider)
    with transaction() as db:
        release_id = releases.named(db, in_project.id, release).id if release else None
    if find_hard:
        configs = plans.FIND_HARD_RUNS
    else:
        configs = plans.run_configs([chosen.task.condition_for(condition)], temperature, repeats)
    conditions = [Condition.parse(each.setting) for each in configs]
    plan = EvaluationPlan(
        model=str(answerer),
        task=chosen.task.name,
        judge=judge and str(ModelName.parse(judge)),
        sittings=configs,
        recording_ids=[each.id for each in chosen.selection.recordings],
        release_id=release_id,
        drafts=drafts,
        stage=stage,
        hard_by=hard_by or (answerer.label if hard_only else None),
        limit=limit,
        circular=circular,
        delivery=DeliveryOptions(
            frames=frames or chosen.task.frames,
            max_clip_seconds=max_clip_seconds,
            cache=not no_cache,
            context_seconds=context_seconds,
            force_thinking=force_thinking,
            focus=plans.focus_for(chosen.task, conditions, sampling, resolution, fps),
        ),
        prompts=_read_template(template, chosen.task) if template else {},
    )
    plan.check()
    environment = options.model_environment(
        plan.models, base_url, api_key, proxy, custom_runner, custom_config
    )
    if video_dir and not (chosen.export or chosen.task in BENCHMARKS):
        raise InputError(
            "--video-dir goes with a published benchmark. Add other videos with `benchside import`."
        )
    if with_video:
        _attach_videos(chosen, plan, video_dir)
    _run_plan(chosen, plan, environment, output_dir)


def cli_flag(flag: str) -> str:
    return f"--{flag.replace('_', '-')}"


def _attach_videos(chosen: SelectedDataset, plan: EvaluationPlan, video_dir: Path | None) -> None:
    """Only the videos of the items that are asked are needed."""
    if not (chosen.export or chosen.videos or video_dir):
        return
    with transaction() as db:
        items = plans.items_of(db, chosen.selection.project.id, plan).items
    plan.check_sees_video()  # before the videos are prepared, which can take hours
    ids = {item.recording_id for item, _ in items}
    asked = [each for each in chosen.selection.recordings if each.id in ids]
    if not chosen.export:
        attach_videos(asked, videos_of(chosen.videos, video_dir))
    elif chosen.task.is_published:
        link_published_videos(items, chosen.videos)
    else:
        prepare_exported_videos(asked, chosen.videos)


def _run_plan(chosen: SelectedDataset, plan: EvaluationPlan, environment: dict[str, str], out: Path) -> None:
    task, project, selected = chosen.task, chosen.selection.project, chosen.selection.recordings
    with transaction() as db:
        prepared, answerer = evaluation.prepare(db, project, plan), plan.models[0]
        cost = answerer.hosted and f"{answerer}: {estimate(db, project.id, answerer, prepared.requests())}"
        warn(*applicable(*prepared.warnings, cost))
        private = not all(each.builtin for each in plan.models)
        job = evaluation.start(db, project.id, prepared, private=private)
        runs = evaluation.runs_of(db, job.id)
        if not isinstance(task, Benchmark):
            ids = {item.recording_id for item, _ in prepared.items}
            # A limited run of a project goes where the project's full run would.
            names = [each.name for each in selected if runs[0].part or each.id in ids]
            if task.has_answers:
                _folders_for(runs[0], names, out)  # to refuse before anything is paid
    job = wait_for(job, environment)
    with transaction() as db:
        runs = evaluation.runs_of(db, job.id)  # now with the settings that were applied
    outcomes = []
    for run in runs:
        if isinstance(task, Benchmark):
            outcomes += reports.report_benchmark(run, task, plan, out)
            continue
        if task.has_answers:
            outcomes += reports.report_run(run, _folders_for(run, names, out))
        if chosen.export or task.is_published:
            reports.report_predictions(run, task, chosen.export.split if chosen.export else None, out)
    if plan.sittings == plans.FIND_HARD_RUNS:
        reports.print_hardness(outcomes)
    require_done(job)


def _folders_for(run: Run, recordings: list[str], out: Path) -> dict[str, Path]:
    return folders_for(out, recordings, str(evaluation.name_of(run)), flag="--output-dir")


def _read_template(path: Path, task: Task) -> dict[str, str]:
    if task.is_published:
        raise InputError("Each row of a published data set has its own prompt. Leave out --template.")
    name = task.templates[0]
    return {name: checked_template(decode_verbatim(read_file(path), str(path)), str(path), name)}
