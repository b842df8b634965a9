from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.errors import InputError
from benchside.recordings.models import Recording
from benchside.recordings.storage import MediaFolder
from benchside.spans import service as spans
from benchside.transcripts import service as transcripts
from benchside.wording import counted
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.speech.chunks import plan_chunks


def run(attempt: Attempt) -> str:
    chunks, report = _plan(attempt), Reporter(attempt)
    for start, end in chunks:
        _transcribe(attempt, start, end, chunks[-1][1], report)
    return _complete(attempt)


def _recording(attempt: Attempt) -> Recording:
    with transaction() as db:
        return fetch(db, Recording, attempt.job().recording_id)


@DBOS.step()
def _plan(attempt: Attempt) -> list[tuple[float, float]]:
    recording = _recording(attempt)
    if not recording.media_ready:
        raise InputError(f"{recording.name} has no media to transcribe. Import its video, or a transcript.")
    if not recording.has_audio:
        raise InputError(
            f"{recording.name} has no sound, so there is nothing to transcribe. "
            "Give it a transcript with `benchside import`, or upload a video that has sound."
        )
    return plan_chunks(MediaFolder.of(recording.id).audio)


@DBOS.step()
def _transcribe(attempt: Attempt, start: float, end: float, total: float, report: Reporter) -> None:
    from benchside_workers.speech.whisper import load_whisper  # a second or more, for this job alone

    def wanted(recording: Recording) -> bool:
        return not recording.transcript_version and recording.transcribed_until < end

    def report_overall(_message: str, fraction: float | None) -> None:
        report("Transcribing", (start + (fraction or 0) * (end - start)) / total)

    recording = _recording(attempt)
    if not wanted(recording):
        return
    whisper = load_whisper(transcripts.Transcription(**attempt.job().options).model, report)
    lines = whisper.transcribe(MediaFolder.of(recording.id).audio, start, end, report_overall)
    with transaction() as db:
        recording = fetch(db, Recording, recording.id)
        if wanted(recording):
            transcripts.append(db, recording, lines)
            recording.transcribed_until = end


@DBOS.step()
def _complete(attempt: Attempt) -> str:
    with transaction() as db:
        recording = fetch(db, Recording, attempt.job().recording_id)
        lines = transcripts.lines_of(db, recording.id)
        if not lines:
            recording.transcribed_until = 0
            db.commit()
            raise InputError(f"No speech was heard in {recording.name}. Check that its sound is audible.")
        recording.transcript_version = recording.transcript_version or 1
        spans.place_loose(db, recording)
    return f"Transcribed {counted(len(lines), 'line')}."
