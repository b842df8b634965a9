from itertools import product
from typing import Annotated

from typer import Option

from benchside.analysis.items import STAGES
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import Device, TranscribeOptions
from benchside.cli.options import BaseUrl, InProject, Model, Name, chosen_model, model_environment
from benchside.cli.output import warn
from benchside.cli.progress import wait_for
from benchside.core.errors import BenchsideError, InputError
from benchside.core.model_names import ModelName
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import DistractorMode, Job, JobKind, JobState, Recording
from benchside.jobs import service as jobs
from benchside.jobs.estimates import estimate
from benchside.operations.steps import STEPS, Step
from benchside.questions import generation
from benchside.recordings import sound
from benchside.recordings.service import select_named

ALL_STEPS = (str(JobKind.TRANSCRIBE), *STEPS)
DEFAULT_STEPS = [name for name in ALL_STEPS if name not in STEPS or not STEPS[name].optional]


def run(
    name: Name,
    steps: Annotated[
        str | None,
        Option(
            help=f"Some of {','.join(ALL_STEPS)}. By default, all but screen that can run and are not done."
        ),
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    stage: Annotated[str | None, Option(help=f"Write questions of one stage: {', '.join(STAGES)}.")] = None,
    limit: Annotated[int | None, Option(min=1, help="The most questions to write for a recording.")] = None,
    distractors: Annotated[
        DistractorMode | None,
        Option(help="Where stage1's wrong options come from in this run. By default, the project's setting."),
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
    to_run = named or (ALL_STEPS if screen_model else DEFAULT_STEPS)
    own_models: dict[str, str | None] = {JobKind.SCREEN: screen_model}
    models = {
        step: chosen_model(own_models.get(step) or model, selection.project, step)
        for step in to_run
        if named or step in STEPS
    }
    environment = model_environment(list(dict.fromkeys(models.values())), base_url)
    if hf_token:
        environment["HF_TOKEN"] = hf_token

    failures = []
    for recording, step in product(selection.recordings, to_run):
        if step == JobKind.QUESTIONS:
            options = generation.GenerateOptions(
                model=str(models[step]), stage=stage, limit=limit, distractors=distractors
            )
            outcome = _start_questions(recording.id, options, requested=bool(named or stage))
        elif step in STEPS:
            outcome = _start_step(STEPS[step], recording.id, models[step], requested=bool(named))
        else:
            outcome = _transcribe(recording, transcription, private=bool(hf_token), requested=bool(named))
        if isinstance(outcome, Job):
            job = wait_for(outcome, environment)
            if job.state != JobState.DONE:
                # One blocked clip, or a missing token, must not hold up all that can do without it.
                failures.append(f"{recording.name}, {step}: {job.message}")
            outcome = job.message if job.state == JobState.DONE else "Failed."
        print(f"{recording.name}, {step}: {outcome}")
    if failures:
        raise BenchsideError("\n".join(failures))


def _parse_steps(steps: str | None) -> list[str]:
    named = (steps or "").lower().replace(",", " ").split()
    if unknown := [step for step in named if step not in ALL_STEPS]:
        raise InputError(f"“{unknown[0]}” is not a step. Choose from {', '.join(ALL_STEPS)}.")
    return [step for step in ALL_STEPS if step in named]


def _transcribe(
    recording: Recording, options: TranscribeOptions, *, private: bool, requested: bool
) -> Job | str:
    """Start the job, or return a message that says why none was started."""
    with transaction() as db:
        if requested and options.diarize and sound.personal_microphones(db, recording.id):
            options = options.model_copy(update={"redo_speakers": True})
        if not options.redo_speakers and not transcripts.needs_transcribing(db, recording):
            return "Nothing to do."
        if not recording.has_sound and not requested:
            return "There is no sound to transcribe. Add a transcript with `benchside import`."
        return transcripts.start_transcribing(db, recording, options, private=private)


def _start_step(step: Step, recording_id: str, model: ModelName, *, requested: bool) -> Job | str:
    """A step that was asked for by name is redone, and it is an error if it cannot run."""
    with transaction() as db:
        recording = fetch(db, Recording, recording_id)
        # A job that failed or was cut off may have stored part of its result.
        stopped_short = jobs.needing_attention(db, recording.project_id, step.kind, recording_id=recording.id)
        if not requested and not step.optional and step.is_done(db, recording) and not stopped_short:
            return "Nothing to do."
        if obstacle := step.obstacle(db, recording, model):
            if requested and not step.optional and not step.is_done(db, recording):
                raise InputError(f"{recording.name}: {obstacle}")
            return obstacle
        if model.hosted and (requests := step.requests(db, recording, model)):
            warn(f"{model}: {estimate(db, recording.project_id, model, requests)}")
        return step.start(db, recording, model, private=model.hosted)


def _start_questions(recording_id: str, options: generation.GenerateOptions, *, requested: bool) -> Job | str:
    with transaction() as db:
        recording, model = fetch(db, Recording, recording_id), ModelName.parse(options.model)
        if obstacle := generation.obstacle(db, recording, options):
            return obstacle if requested else "Nothing to do."
        if model.hosted:
            requests = generation.planned_requests(db, recording, options)
            warn(f"{model}: {estimate(db, recording.project_id, model, requests)}")
        return generation.start(db, recording, options, private=model.hosted)
