from sqlmodel import Session

from benchside.annotation.spans import service as spans
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import Account, Job, JobKind, JobState, Project, Recording
from benchside.jobs import service as jobs
from benchside.operations.steps import STEPS, Step
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.recordings import new_tracks
from benchside.recordings.locks import lock_recording
from benchside.recordings.media import PrepareOptions

AUTOMATIC_STEPS = (JobKind.PREPARE, JobKind.TRANSCRIBE, JobKind.SCENES, JobKind.STATES, JobKind.TIMELINE)


def start_step(db: Session, actor: Account, recording: Recording, step: Step, model: ModelName) -> None:
    step.start(db, recording, model, private=False).auto_continue = step.kind in AUTOMATIC_STEPS
    activity.log_on_recording(db, actor, recording, "started the step", step.kind)


def start_next(db: Session, job: Job) -> None:
    """After an upload, start the recording's next step towards its timeline.

    This stops short of a hosted model, since the user sees what that will cost before it starts.
    """
    recording = db.get(Recording, job.recording_id) if job.auto_continue and job.recording_id else None
    if recording and _can_continue(job, recording) and (following := _next_job(db, recording, job.kind)):
        following.auto_continue = True


def cancel(db: Session, actor: Account, job: Job) -> None:
    """Cancelling a step stops those after it, but a recording goes on without a track that was cancelled."""
    goes_on = job.kind == JobKind.TRACK and job.auto_continue and job.unfinished
    if goes_on:
        lock_recording(db, fetch(db, Recording, job.recording_id))
    jobs.cancel_for(db, actor, job)
    if goes_on:
        db.refresh(job)
        start_next(db, job)


def start_early_transcription(db: Session, job: Job) -> None:
    """Transcription need not wait for the picture, which can take as long as the recording to convert.

    It does wait for tracks that came with the recording, since one of them may be the microphone.
    """
    if PrepareOptions.of(job).tracks:
        return
    recording = fetch(db, Recording, job.recording_id)
    earlier = jobs.latest(db, recording_id=recording.id, kind=JobKind.TRANSCRIBE)
    if job.auto_continue and not recording.transcript_version and earlier is None:
        transcripts.start_transcribing(db, recording, TranscribeOptions()).auto_continue = True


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
    if job.kind == JobKind.TRANSCRIBE and job.state == JobState.FAILED:
        # Scenes can do without speakers, and without a transcript that will never come.
        return bool(recording.transcript_version) or not job.can_retry
    return not job.unfinished if job.kind == JobKind.TRACK else job.state == JobState.DONE


def _next_job(db: Session, recording: Recording, after: JobKind) -> Job | None:
    after = JobKind.PREPARE if after == JobKind.TRACK else after
    if after == JobKind.PREPARE and new_tracks.are_under_way(db, recording.id):
        return None
    if after == JobKind.PREPARE and not recording.transcript_version:
        transcription = jobs.latest(db, recording_id=recording.id, kind=JobKind.TRANSCRIBE)
        if transcription is None:
            return transcripts.start_transcribing(db, recording, TranscribeOptions())
        if not _can_continue(transcription, recording):
            return None
    project = fetch(db, Project, recording.project_id)
    later = AUTOMATIC_STEPS[AUTOMATIC_STEPS.index(after) + 1 :]
    for step in (STEPS[kind] for kind in later if kind in STEPS):
        model = projects.model_for(project, step.kind)
        if not step.is_done(db, recording) and not step.obstacle(db, recording, model):
            needs_consent = model.hosted and step.requests(db, recording, model)
            return None if needs_consent else step.start(db, recording, model, private=False)
    return None
