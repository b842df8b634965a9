"""Taking a recording from one step to the next, in the transaction that ends each job."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import JsonValue
from sqlmodel import Session, col, select

from benchside.annotation.spans import service as spans
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.db import fetch, insert
from benchside.db.tables import UNFINISHED, Account, Job, JobKind, JobState, Project, Recording, now
from benchside.jobs import service as jobs
from benchside.jobs.destinations import SERVERS
from benchside.operations import chains, readiness
from benchside.operations.chains import Chain, Consent
from benchside.operations.readiness import BATCH_STEPS, Choices, Readiness, Ready
from benchside.operations.steps import STEPS, TITLES, Step
from benchside.projects import activity
from benchside.recordings import new_tracks
from benchside.recordings.locks import lock_recording
from benchside.recordings.media import PrepareOptions

AUTOMATIC_STEPS = (JobKind.PREPARE, JobKind.TRANSCRIBE, JobKind.SCENES, JobKind.STATES, JobKind.TIMELINE)
_CONVERTING = (JobKind.PREPARE, JobKind.TRACK)
_ORDER = (*_CONVERTING, *BATCH_STEPS)
_TOWARDS_TIMELINE = {str(kind): Consent() for kind in AUTOMATIC_STEPS if kind in STEPS}


def start_step(db: Session, actor: Account, recording: Recording, step: Step, model: ModelName) -> None:
    job = step.start(db, recording, model, private=False)
    job.auto_continue = step.kind in AUTOMATIC_STEPS or bool(job.chain)
    activity.log_on_recording(db, actor, recording, "started the step", step.kind)


def start_chain(db: Session, project: Project, recording: Recording, chain: Chain) -> Job | None:
    """The chain's first step was found ready when it was planned."""
    state, first = Readiness(db, project, recording, Choices(), ()), next(iter(chain))
    return _start_in_chain(state, first, chain) or _next_job(db, recording, first, chain)


def start_next(db: Session, job: Job) -> None:
    """Start the next step of the job's batch or, after an upload, the next towards the recording's timeline.

    This stops short of a hosted model, unless the user has seen what that one will cost.
    """
    recording = db.get(Recording, job.recording_id) if job.auto_continue and job.recording_id else None
    if recording and _can_continue(job, recording) and not _is_left_to_another(db, job, recording):
        _next_job(db, recording, job.kind, chains.of(job))


def precedes(kind: str, step: str) -> bool:
    return _ORDER.index(kind) < _ORDER.index(step)


def under_way(db: Session, project_id: str, **fields: str) -> dict[str, list[Job]]:
    """The unfinished jobs of the recordings' steps, by recording."""
    query = select(Job).filter_by(project_id=project_id, **fields)
    query = query.where(col(Job.state).in_(UNFINISHED), col(Job.kind).in_(_ORDER))
    found = defaultdict(list)
    for job in db.exec(query.order_by(col(Job.created_at)).execution_options(populate_existing=True)):
        if job.recording_id:
            found[job.recording_id].append(job)
    return found


def cancel(db: Session, actor: Account, job: Job) -> None:
    """Cancelling a step stops those after it, but a recording goes on without a track that was cancelled."""
    goes_on = job.kind == JobKind.TRACK and job.auto_continue and job.unfinished
    if goes_on or (job.chain and job.recording_id):
        lock_recording(db, fetch(db, Recording, job.recording_id))
    jobs.cancel_for(db, actor, job)
    if goes_on:
        db.refresh(job)
        start_next(db, job)
    elif job.chain and job.recording_id:
        # The job may have ended, and started the next, since the page was drawn.
        stop_chain(db, under_way(db, job.project_id, recording_id=job.recording_id)[job.recording_id])


def stop_chain(db: Session, current: Sequence[Job]) -> None:
    """A file that is being converted goes on as any upload does."""
    for job in current:
        if job.kind in _CONVERTING:
            job.chain = {}
        elif job.chain:
            jobs.cancel(db, job)


def start_early_transcription(db: Session, job: Job) -> None:
    """Transcription need not wait for the picture, which can take as long as the recording to convert.

    It does wait for tracks that came with the recording, since one of them may be the microphone.
    """
    if PrepareOptions.of(job).tracks:
        return
    recording = fetch(db, Recording, job.recording_id)
    earlier = jobs.latest(db, recording_id=recording.id, kind=JobKind.TRANSCRIBE)
    if job.auto_continue and not recording.transcript_version and earlier is None:
        chains.attach(transcripts.start_transcribing(db, recording, TranscribeOptions()), chains.of(job))


def undo_early_transcription(db: Session, job: Job, recording: Recording) -> None:
    """The sound came from a file that has turned out to be damaged. Lines that people have labelled stay."""
    transcription = jobs.latest(db, recording_id=recording.id, kind=JobKind.TRANSCRIBE)
    if transcription and transcription.created_at > job.created_at:
        jobs.cancel(db, transcription)
        transcription.recording_id, transcription.dismissed, transcription.can_retry = None, True, False
        if not any(span.start_line_id for span in spans.agreed(db, recording.id)):
            transcripts.replace(db, recording, [])
            recording.transcript_version, recording.transcribed_until = 0, 0


def _can_continue(job: Job, recording: Recording) -> bool:
    if job.state == JobState.FAILED and job.chain and job.kind in BATCH_STEPS:
        return True  # One blocked clip must not hold up all that can do without it.
    if job.kind == JobKind.TRANSCRIBE and job.state == JobState.FAILED:
        # Scenes can do without speakers, and without a transcript that will never come.
        return bool(recording.transcript_version) or not job.can_retry
    return not job.unfinished if job.kind == JobKind.TRACK else job.state == JobState.DONE


def _is_left_to_another(db: Session, job: Job, recording: Recording) -> bool:
    """Converting and transcribing go on side by side, and whichever ends last starts the next step."""
    if job.chain:
        others = under_way(db, job.project_id, recording_id=recording.id)[recording.id]
        return any(
            other.chain and (precedes(other.kind, JobKind.SCENES) or not precedes(job.kind, other.kind))
            for other in others
        )
    return job.kind in _CONVERTING and new_tracks.are_under_way(db, recording.id)


def _next_job(db: Session, recording: Recording, after: str, chain: Chain) -> Job | None:
    if after in _CONVERTING and not recording.transcript_version:
        transcription = jobs.latest(db, recording_id=recording.id, kind=JobKind.TRANSCRIBE)
        if transcription is None and not chain:
            chains.attach(job := transcripts.start_transcribing(db, recording, TranscribeOptions()), chain)
            return job
        if transcription and not chain and not _can_continue(transcription, recording):
            return None
    project = fetch(db, Project, recording.project_id)
    stopped = readiness.stopped_short(db, project.id) if chain else ()
    state, steps = Readiness(db, project, recording, Choices(), stopped), chain or _TOWARDS_TIMELINE
    for step in BATCH_STEPS:
        if (
            step not in steps
            or not precedes(after, step)
            or not isinstance(ready := state.decide(step), Ready)
        ):
            continue
        model = state.choices.model(project, step)
        if ready.calls_model and model.hosted and not chain:
            return None
        if ready.calls_model and chain and not model.builtin and chain[step] != Consent.to(model):
            why = (
                f"Not started, because the step now goes to {model.destination}, which the plan did not show."
            )
            return _record_not_started(state, step, chain, f"{why} Press Retry to go on with it.")
        if started := _start_in_chain(state, step, chain):
            return started
    return None


def _start_in_chain(state: Readiness, step: str, chain: Chain) -> Job | None:
    """A step that is refused must not undo the end of the job before it."""
    try:
        job = state.start(step)
    except BenchsideError as error:
        if chain:
            _record_not_started(state, step, chain, str(error))
        return None
    chains.attach(job, chain or chains.of(job))
    return job


def _record_not_started(state: Readiness, step: str, chain: Chain, why: str) -> Job:
    """It names the model that was agreed to, so that Retry asks before it uses any other."""
    consent, recording = chain[step], state.recording
    options: dict[str, JsonValue] = {"model": consent.model, SERVERS: {consent.model: consent.server}}
    if step == JobKind.QUESTIONS:
        options["distractors"] = state.project.distractors
    job = Job(
        project_id=recording.project_id,
        recording_id=recording.id,
        kind=JobKind(step),
        title=f"{TITLES[step]} of {recording.name}",
        options=options,
        state=JobState.FAILED,
        message=why,
        finished_at=now(),
    )
    chains.attach(job, chain)
    return insert(state.db, job)
