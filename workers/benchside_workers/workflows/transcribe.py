from functools import partial

from dbos import DBOS
from sqlmodel import Session

from benchside.annotation import transcript_replacement
from benchside.annotation.spans import placement
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import speakers
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import JobState, Project, Recording
from benchside.formats.rttm import Turn
from benchside.jobs import service as jobs
from benchside.recordings import sound
from benchside.recordings.locks import lock_recording
from benchside.recordings.service import goal_documents
from benchside_workers.engine.attempt import Attempt, CancelledError, Reporter
from benchside_workers.engine.progress import Progress
from benchside_workers.speech import tasks
from benchside_workers.speech.chunks import AudioChunk, plan_chunks
from benchside_workers.speech.draft import TranscriptDraft
from benchside_workers.speech.microphones import turns_by_microphone
from benchside_workers.speech.process import ModelProcess
from benchside_workers.speech.transcribed_sound import Source, transcribed_sound
from benchside_workers.speech.vocabulary import VocabularyHints


def run(attempt: Attempt) -> str:
    chunks, report = _plan(attempt), Reporter(attempt)
    again = TranscribeOptions.of(attempt.job()).again
    transcribe_chunk = _transcribe_to_draft if again else _transcribe_in_place
    with ModelProcess() as models:
        for start, end in chunks:
            transcribe_chunk(attempt, models, start, end, chunks[-1][1], report)
    if again:
        return _replace_transcript(attempt, report)
    _complete_transcript(attempt)
    return _find_speakers(attempt, report)


def _load(db: Session, attempt: Attempt) -> tuple[Recording, TranscribeOptions]:
    job = attempt.job()
    recording = fetch(db, Recording, job.recording_id)
    return recording, TranscribeOptions.of(job).with_default_speakers(recording.speakers)


@DBOS.step()
def _plan(attempt: Attempt) -> list[tuple[float, float]]:
    with transaction() as db:
        recording, _ = _load(db, attempt)
        has_sound = recording.has_audio or sound.chosen_tracks(db, recording)
    if not recording.media_ready and not MediaFolder.of(recording.id).audio.exists():
        raise InputError(f"{recording.name} has no media to transcribe. Import its video, or a transcript.")
    if not has_sound:
        raise InputError(
            f"{recording.name} has no sound, so there is nothing to transcribe. "
            "Import a transcript for it, or upload a video that has sound."
        )
    return plan_chunks(transcribed_sound(recording.id))


def _overall(report: Reporter, start: float, end: float, total: float) -> Progress:
    def report_overall(message: str, fraction: float | None) -> None:
        if message == "Transcribing":
            fraction = (start + (fraction or 0) * (end - start)) / total
        report(message, fraction)

    return report_overall


# Unfinished jobs are resumed by their steps' recorded names, so those never change.
@DBOS.step(name="_transcribe")
def _transcribe_in_place(
    attempt: Attempt, models: ModelProcess, start: float, end: float, total: float, report: Reporter
) -> None:
    with transaction() as db:
        recording, options = _load(db, attempt)
        start = max(start, recording.transcribed_until)
        if recording.transcript_version or start >= end:
            return
        language = options.language or transcripts.language_of(db, recording.id)
        hints = _vocabulary(db, recording)
    chunk = AudioChunk(transcribed_sound(recording.id), start, end, language, hints)
    lines, language = models.run(
        partial(tasks.transcribe, options, chunk), _overall(report, start, end, total)
    )
    with transaction() as db:
        # Two jobs may be at work on one recording, and only the first to get here may store this chunk.
        if transcripts.advance(db, recording, start, end):
            transcripts.append(db, recording, lines, language)


@DBOS.step(name="_draft")
def _transcribe_to_draft(
    attempt: Attempt, models: ModelProcess, start: float, end: float, total: float, report: Reporter
) -> None:
    job = attempt.job()
    draft = TranscriptDraft.of(job)
    if draft.until >= end:
        return
    with transaction() as db:
        recording, options = _load(db, attempt)
        language = options.language or draft.language
        hints = _vocabulary(db, recording)
    chunk = AudioChunk(transcribed_sound(recording.id), start, end, language, hints)
    lines, language = models.run(
        partial(tasks.transcribe, options, chunk), _overall(report, start, end, total)
    )
    TranscriptDraft(until=end, language=draft.language or language, lines=[*draft.lines, *lines]).save(job)


@DBOS.step()
def _replace_transcript(attempt: Attempt, report: Reporter) -> str:
    draft = TranscriptDraft.of(attempt.job())
    with transaction() as db:
        recording, options = _load(db, attempt)
        diarize = options.diarize and (
            options.redo_speakers
            or not transcripts.has_speakers(db, recording.id)
            or bool(sound.personal_microphones(db, recording.id))
        )
    if not draft.lines:
        TranscriptDraft.discard(attempt.job())
        raise InputError(f"No speech was heard in {recording.name}, so its transcript is as it was.")
    speech = [(word.start, word.end) for line in draft.lines for word in line.words]
    turns = _find_turns(recording, options, speech, report) if diarize else []
    with transaction() as db:
        recording, _ = _load(db, attempt)
        lock_recording(db, recording)
        if not (job := attempt.job()).unfinished or job.attempt != attempt.number:
            raise CancelledError
        transcript_replacement.replace_with_transcribed(db, recording, draft.lines, draft.language, turns)
        done = f"Transcribed {counted(transcripts.count_lines(db, recording.id), 'line')}"
        message = "; ".join(applicable(done, transcript_replacement.loose_spans_message(db, recording))) + "."
        # The job ends with the change, so that neither a kill nor a late Cancel can part the two.
        jobs.finish(db, job.id, attempt.number, JobState.DONE, message)
    TranscriptDraft.discard(job)
    return message


def _find_turns(
    recording: Recording, options: TranscribeOptions, speech: list[tuple[float, float]], report: Reporter
) -> list[Turn]:
    with transaction() as db:
        microphones = [
            (each.speaker, Source.of(each)) for each in sound.personal_microphones(db, recording.id)
        ]
    if microphones:
        report("Finding the speakers", None)
        return turns_by_microphone(microphones, recording.duration or 0)
    audio = transcribed_sound(recording.id)
    with ModelProcess() as models:
        return models.run(partial(tasks.find_turns, options, audio, speech), report)


def _vocabulary(db: Session, recording: Recording) -> VocabularyHints:
    documents = tuple(each.text for each in goal_documents(db, recording.id))
    return VocabularyHints(fetch(db, Project, recording.project_id).vocabulary, documents)


@DBOS.step()
def _complete_transcript(attempt: Attempt) -> None:
    with transaction() as db:
        recording, _ = _load(db, attempt)
        if not transcripts.count_lines(db, recording.id):
            recording.transcribed_until = 0
            db.commit()
            raise InputError(f"No speech was heard in {recording.name}. Check that its sound is audible.")
        recording.transcript_version = recording.transcript_version or 1
        placement.place_loose(db, recording)


@DBOS.step()
def _find_speakers(attempt: Attempt, report: Reporter) -> str:
    with transaction() as db:
        recording, options = _load(db, attempt)
        diarize = options.diarize and (options.redo_speakers or transcripts.awaits_speakers(db, recording))
        speech = transcripts.word_times(db, recording.id)
    turns = _find_turns(recording, options, speech, report) if diarize else []
    with transaction() as db:
        recording, _ = _load(db, attempt)
        # Speakers or a whole transcript may have been imported meanwhile.
        found = turns and (options.redo_speakers or transcripts.awaits_speakers(db, recording))
        by_speakers = f" by {counted(speakers.assign(db, recording, turns), 'speaker')}" if found else ""
        recording.transcribed_until = 0
        return f"Transcribed {counted(transcripts.count_lines(db, recording.id), 'line')}{by_speakers}."
