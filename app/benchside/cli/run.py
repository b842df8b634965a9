from typing import Annotated

from typer import Option

from benchside.cli.options import BaseUrl, InProject, Model, Name, chosen_model
from benchside.cli.workers import require_done, wait_for
from benchside.db import open_home, transaction
from benchside.errors import InputError
from benchside.jobs.models import Job
from benchside.model_names import ModelName
from benchside.questions import writing
from benchside.recordings.models import Recording
from benchside.recordings.service import select_named
from benchside.settings import get_settings
from benchside.transcripts import service as transcripts

STEPS = ("transcribe", "questions")


def run(
    name: Name,
    steps: Annotated[
        str | None, Option(help=f"Some of {','.join(STEPS)}. By default, all that can run and are not done.")
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    limit: Annotated[int | None, Option(min=1, help="The most questions to write for a recording.")] = None,
    project: InProject = None,
) -> None:
    """Transcribe recordings, and write questions from their spans."""
    named = _parse_steps(steps)
    open_home()
    with transaction() as db:
        selection = select_named(db, name, project)
    writer = chosen_model(model, base_url, selection.project, "questions")
    if not selection.recordings:
        raise InputError(f"“{name}” has no recordings. Add one with `benchside import`.")
    for recording in selection.recordings:
        for step in named or STEPS:
            if step == "transcribe":
                outcome = _transcribe(recording, insist=bool(named))
            else:
                outcome = _write_questions(recording, writer, limit)
            if isinstance(outcome, Job):
                job = wait_for(outcome, base_url)
                require_done(job)
                outcome = job.message
            print(f"{recording.name}: {outcome}")


def _parse_steps(steps: str | None) -> list[str]:
    named = (steps or "").lower().replace(",", " ").split()
    if unknown := [step for step in named if step not in STEPS]:
        raise InputError(f"“{unknown[0]}” is not a step. Choose from {', '.join(STEPS)}.")
    return [step for step in STEPS if step in named]


def _transcribe(recording: Recording, *, insist: bool) -> Job | str:
    """The job, or why there is none."""
    if recording.transcript_version:
        return "Already has a transcript."
    if not recording.has_audio and not insist:
        return "Has no sound to transcribe. Give it a transcript with `benchside import`."
    with transaction() as db:
        options = transcripts.Transcription(model=get_settings().whisper_model)
        return transcripts.start_transcribing(db, recording, options)


def _write_questions(recording: Recording, writer: ModelName, limit: int | None) -> Job | str:
    with transaction() as db:
        if not writing.unwritten(db, recording):
            return "No span is waiting for a question."
        options = writing.Writing(model=str(writer), limit=limit)
        return writing.start_writing(db, recording, options, private=writer.hosted)
