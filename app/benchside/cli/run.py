import os
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Annotated

from typer import Option

from benchside.analysis.items import STAGES
from benchside.annotation.transcripts.options import Device, TranscribeOptions
from benchside.cli.options import BaseUrl, InProject, Model, Name, chosen_model, model_environment
from benchside.cli.output import warn
from benchside.cli.progress import wait_for
from benchside.core.errors import BenchsideError, InputError
from benchside.core.settings import get_settings
from benchside.core.wording import applicable, counted, short_list
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import DistractorMode, Job, JobKind, JobState, Project, Recording
from benchside.jobs.estimates import estimate
from benchside.jobs.spending import format_dollars
from benchside.operations import batch_estimates, batches
from benchside.operations.batch_estimates import StepEstimate
from benchside.operations.readiness import (
    ALL_STEPS,
    BATCH_STEPS,
    DEFAULT_STEPS,
    Choices,
    PassedOver,
    Readiness,
    stopped_short,
)
from benchside.operations.steps import STEPS
from benchside.questions import generation
from benchside.recordings.service import Selection, select_named


def run(
    name: Name,
    steps: Annotated[
        str | None,
        Option(
            help=f"Some of {','.join(ALL_STEPS)}. "
            "By default, all but suggest and screen that can run and are not done."
        ),
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    stage: Annotated[str | None, Option(help=f"Write questions of one stage: {', '.join(STAGES)}.")] = None,
    limit: Annotated[int | None, Option(min=1, help="The most questions to write for a recording.")] = None,
    distractors: Annotated[
        DistractorMode | None,
        Option(help="Where the wrong options of Why questions come from. By default, the project's setting."),
    ] = None,
    screen_model: Annotated[
        str | None, Option(help="Screen the drafts too, with this model instead of --model.")
    ] = None,
    speakers: Annotated[int | None, Option(min=1, help="How many people speak.")] = None,
    min_speakers: Annotated[
        int | None, Option(min=1, help="The fewest, where the number is not known.")
    ] = None,
    max_speakers: Annotated[
        int | None, Option(min=1, help="The most, where the number is not known.")
    ] = None,
    diarize: Annotated[bool, Option(help="Whether to tell speakers apart.")] = True,
    language: Annotated[str | None, Option(help="A code such as en. By default, it is detected.")] = None,
    device: Annotated[Device, Option(help="Where speech models run.")] = "auto",
    hf_token: Annotated[
        str | None, Option(help="A Hugging Face token, for WhisperX's speaker model.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what would run, with its estimate, and start nothing.")
    ] = False,
    project: InProject = None,
) -> None:
    """Take recordings through transcript, scenes, clip states, timeline, questions and screening."""
    named = _parse_steps(steps)
    stage = None if stage is None else generation.stage_named(stage)
    if (stage or limit) and named and JobKind.QUESTIONS not in named:
        raise InputError("--stage and --limit are about questions. Add `questions` to --steps.")
    if distractors and named and JobKind.QUESTIONS not in named:
        raise InputError("--distractors is about questions. Add `questions` to --steps.")
    if screen_model and named and JobKind.SCREEN not in named:
        raise InputError("--screen-model is about screening. Add `screen` to --steps.")
    if speakers and (min_speakers or max_speakers):
        raise InputError("Give --speakers, or --min-speakers and --max-speakers, but not both.")
    transcription = TranscribeOptions(
        language=language,
        device=device,
        min_speakers=speakers or min_speakers,
        max_speakers=speakers or max_speakers,
        diarize=diarize,
        redo_speakers=bool(named and (speakers or min_speakers or max_speakers)),
    )
    open_home()
    with transaction() as db:
        selection = select_named(db, name, project)
    if not selection.recordings:
        raise InputError(f"“{name}” has no recordings. Add one with `benchside import`.")
    to_run = named or (BATCH_STEPS if screen_model else DEFAULT_STEPS)
    own_models: dict[str, str | None] = {JobKind.SCREEN: screen_model}
    models = {
        step: chosen_model(own_models.get(step) or model, selection.project, step)
        for step in to_run
        if named or step in STEPS
    }
    environment = model_environment(list(dict.fromkeys(models.values())), base_url)
    if hf_token:
        environment["HF_TOKEN"] = hf_token

    choices = Choices(
        to_run,
        by_command=True,
        named=bool(named),
        models=models,
        stage=stage,
        limit=limit,
        distractors=distractors,
        transcription=transcription,
    )
    if dry_run:
        _print_plan(selection, choices, environment)
    else:
        _run_all(selection.recordings, choices, environment, has_token=bool(hf_token))


def _run_all(
    recordings: Sequence[Recording], choices: Choices, environment: Mapping[str, str], *, has_token: bool
) -> None:
    """One blocked clip, or a missing token, must not hold up all that can do without it."""
    failures = []
    for recording, step in product(recordings, choices.steps):
        try:
            outcome = _start(recording.id, step, choices, has_token=has_token)
        except BenchsideError as error:
            outcome = PassedOver(str(error), is_error=True)
        if isinstance(outcome, Job):
            job = wait_for(outcome, environment)
            if job.state != JobState.DONE:
                failures.append(f"{recording.name}, {step}: {job.message}")
            print(f"{recording.name}, {step}: {job.message if job.state == JobState.DONE else 'Failed.'}")
        elif outcome.is_error:
            failures.append(f"{recording.name}: {outcome.reason}")
        else:
            print(f"{recording.name}, {step}: {outcome.reason}")
    if failures:
        raise BenchsideError("\n".join(failures))


def _parse_steps(steps: str | None) -> list[str]:
    named = (steps or "").lower().replace(",", " ").split()
    if unknown := [step for step in named if step not in ALL_STEPS]:
        raise InputError(f"“{unknown[0]}” is not a step. Choose from {', '.join(ALL_STEPS)}.")
    return [step for step in ALL_STEPS if step in named]


def _start(recording_id: str, step: str, choices: Choices, *, has_token: bool) -> Job | PassedOver:
    with transaction() as db:
        recording = fetch(db, Recording, recording_id)
        project = fetch(db, Project, recording.project_id)
        state = Readiness(db, project, recording, choices, stopped_short(db, project.id))
        if isinstance(decision := state.decide(step), PassedOver):
            return decision
        if step == JobKind.TRANSCRIBE:
            return state.start(step, private=has_token)
        model = choices.model(project, step)
        if model.hosted and (requests := state.requests(step)):
            warn(f"{model}: {estimate(db, project.id, model, requests)}")
        return state.start(step, private=model.hosted)


def _print_plan(selection: Selection, choices: Choices, environment: Mapping[str, str]) -> None:
    # The plan must name the server that the command's worker would call.
    os.environ.update(environment)
    get_settings.cache_clear()
    with transaction() as db:
        project = fetch(db, Project, selection.project.id)
        recordings = batches.selected(db, project, [each.id for each in selection.recordings])
        plan = batches.plan(db, project, recordings, choices)
        estimated = batch_estimates.of(db, plan)
    for each in estimated.steps:
        print(f"{each.step.name}: {_describe(each)}")
        for reason, passed in each.step.passed_over.items():
            print(f"  Passed over {short_list([recording.name for recording in passed])}: {reason}")
    for destination, steps in estimated.destinations.items():
        print(f"{destination} will be given:")
        for step in steps:
            print(f"  For {step.title.lower()}, {step.sends}.")
    print(estimated if plan.recordings else "No step is ready.")


def _describe(each: StepEstimate) -> str:
    if not each.step.runs:
        return "nothing to run"
    cost = each.cost
    parts = applicable(
        counted(len(each.step.runs), "recording"),
        each.runs_with,
        cost and f"{'roughly' if each.rough else 'about'} {counted(cost.calls, 'call')}",
        cost and cost.cost is not None and format_dollars(cost.cost),
        each.time,
    )
    return ", ".join(parts)
