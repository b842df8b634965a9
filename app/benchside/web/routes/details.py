from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import FileResponse
from sqlmodel import Session
from starlette.datastructures import UploadFile

from benchside.annotation import goals, interviews, intro, transcript_replacement
from benchside.annotation.spans import export
from benchside.annotation.spans import service as spans
from benchside.annotation.suggestions import store as suggestions
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import versions
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.decoding import Decoding
from benchside.core.errors import InputError, NotFoundError
from benchside.core.versions import version_of
from benchside.db.tables import JobKind, Recording
from benchside.formats.goal_documents import read_goal
from benchside.formats.jsonfile import MAX_BYTES
from benchside.formats.transcript_formats import TranscriptFormat, write_lines, write_spans
from benchside.jobs import service as jobs
from benchside.operations import excluding
from benchside.prompts.context import LARGE_BUDGET, SMALL_BUDGET
from benchside.questions import findings, generation
from benchside.recordings import fields, renaming, sound, tracks
from benchside.recordings import service as recordings
from benchside.recordings.service import goal_documents
from benchside.releases.item_files import video_name
from benchside.web.access import Db, Me, OwnerRecording
from benchside.web.forms import FormFlag, FormText
from benchside.web.pages import changed, download, htmx_refresh, render, with_version

router = APIRouter()
FormatQuery = Annotated[TranscriptFormat, Query(alias="format")]


@router.get("/recordings/{recording_id}/details")
def recording_details(request: Request, recording: OwnerRecording, db: Db) -> Response:
    return render(
        request,
        "details/details.html",
        **_goals_context(db, recording),
        **_fields_context(db, recording),
        **excluding.summary(db, recording),
        proposal=intro.suggested_length(db, recording),
        withheld=len(generation.spans_in_intro(db, recording)),
        experiments=interviews.possible_experiments(db, recording),
        why_kind_is_fixed=interviews.why_kind_is_fixed(db, recording),
        jobs=jobs.needing_attention(db, recording.project_id, JobKind.TRANSCRIBE, recording_id=recording.id),
        tracks=[
            (each, tracks.describe(recording, each, in_words=True))
            for each in tracks.of_recording(db, recording.id)
        ],
        microphones=sound.personal_microphones(db, recording.id),
        sound_tracks=sound.chosen_tracks(db, recording),
        track_jobs=jobs.needing_attention(db, recording.project_id, JobKind.TRACK, recording_id=recording.id),
        earlier_transcripts=versions.of_recording(recording),
        suggestion_counts=suggestions.counts(db, recording.id),
        line_count=transcripts.count_lines(db, recording.id),
        span_count=0 if recording.interview_of_id else spans.counts(db, recording.id)[0],
    )


@router.get("/recordings/{recording_id}/transcript")
def download_transcript(
    recording: OwnerRecording, db: Db, file_format: FormatQuery = TranscriptFormat.JSON
) -> Response:
    lines = transcripts.shared_lines(db, recording.id)
    if not lines and transcripts.count_lines(db, recording.id):
        raise NotFoundError(f"Every line of {recording.name} is in an excluded stretch.")
    if not lines:
        raise NotFoundError(f"{recording.name} has no transcript yet. Transcribe it, or import one.")
    content = write_lines(lines, file_format, video_name(db, recording))
    return download(content, f"{recording.name}_transcript.{file_format}")


@router.get("/recordings/{recording_id}/spans")
def download_spans(
    recording: OwnerRecording, db: Db, file_format: FormatQuery = TranscriptFormat.JSON
) -> Response:
    if recording.interview_of_id or not spans.counts(db, recording.id)[0]:
        raise NotFoundError(f"{recording.name} has no labelled spans.")
    if not (rows := export.shared_rows(db, recording.id)):
        raise NotFoundError(f"Every span of {recording.name} is in an excluded stretch.")
    content = write_spans(rows, file_format, video_name(db, recording), f"{recording.name}_transcript.json")
    return download(content, f"{recording.name}_spans.{file_format}")


@router.delete("/recordings/{recording_id}/suggestions")
def clear_suggestions(recording: OwnerRecording, db: Db, me: Me) -> Response:
    suggestions.clear(db, me, recording)
    return htmx_refresh()


@router.put("/recordings/{recording_id}/goals/{name}")
def write_goal(
    recording: OwnerRecording, name: str, db: Db, me: Me, text: FormText = "", version: FormText = ""
) -> Response:
    return with_version(changed(), goals.write(db, me, recording, name, text, version))


async def _goal_files(recording: OwnerRecording, request: Request) -> AsyncIterator[list[tuple[str, bytes]]]:
    """A body this large is read only once its sender is known to be an owner."""
    async with request.form() as form:
        files = [each for each in form.getlist("files") if isinstance(each, UploadFile)]
        if not files:
            raise InputError("Choose one or more files.")
        yield [(each.filename or "goal.txt", await each.read()) for each in files]


@router.post("/recordings/{recording_id}/goals", max_body_size=MAX_BYTES)
def add_goals(
    request: Request,
    recording: OwnerRecording,
    files: Annotated[list[tuple[str, bytes]], Depends(_goal_files)],
    db: Db,
    me: Me,
) -> Response:
    # Every file is read first, so that no lock is held while a PDF is.
    notes: list[str] = []
    with Decoding(on_note=notes.append).applied():
        read = [(name, read_goal(data, name)) for name, data in files]
    for name, goal in read:
        goals.add_file(db, me, recording, goal)
        notes += [f"{name}: {note}" for note in goal.notes]
    return render(request, "details/goals.html", goal_notes=notes, **_goals_context(db, recording))


@router.delete("/recordings/{recording_id}/goals/{name}")
def remove_goal(request: Request, recording: OwnerRecording, name: str, db: Db, me: Me) -> Response:
    goals.remove(db, me, recording, name)
    return render(request, "details/goals.html", **_goals_context(db, recording))


@router.put("/recordings/{recording_id}/name")
def rename_recording(recording: OwnerRecording, db: Db, me: Me, name: FormText = "") -> Response:
    renaming.rename(db, me, recording, name)
    return htmx_refresh()


@router.post("/recordings/{recording_id}/fields")
def add_recording_field(
    request: Request, recording: OwnerRecording, db: Db, me: Me, name: FormText = "", value: FormText = ""
) -> Response:
    fields.set_value(db, me, recording, name, value, version_of(""))
    response = render(request, "details/fields.html", recording=recording, **_fields_context(db, recording))
    response.headers["HX-Trigger"] = "changed"
    return response


@router.put("/recordings/{recording_id}/fields")
def set_recording_field(
    recording: OwnerRecording, db: Db, me: Me, field: str = "", value: FormText = "", version: FormText = ""
) -> Response:
    fields.set_value(db, me, recording, field, value, version)
    response = changed()
    return with_version(response, version_of(recording.fields.get(fields.tidy_name(field), "")))


@router.put("/recordings/{recording_id}/intro")
def set_intro(recording: OwnerRecording, db: Db, me: Me, length: FormText = "") -> Response:
    intro.set_length(db, me, recording, length)
    findings.recheck(db, recording)
    return changed()


@router.put("/recordings/{recording_id}/experiment")
def set_experiment(recording: OwnerRecording, db: Db, me: Me, experiment: FormText = "") -> Response:
    interviews.set_experiment(db, me, recording, experiment or None)
    return htmx_refresh()


@router.post("/recordings/{recording_id}/transcription")
def transcribe(
    recording: OwnerRecording,
    db: Db,
    me: Me,
    again: FormFlag = False,
    redo_speakers: FormFlag = False,
    language: Annotated[str, Form(max_length=20)] = "",
) -> Response:
    again = again and recording.transcript_version > 0
    options = TranscribeOptions(again=again, redo_speakers=redo_speakers, language=language)
    transcripts.start_transcribing_for(db, me, recording, options)
    return changed()


@router.get("/recordings/{recording_id}/transcripts/{name}")
def download_earlier_transcript(recording: OwnerRecording, name: str) -> Response:
    return FileResponse(versions.named(recording, name).path, filename=f"{recording.name}_{name}")


@router.post("/recordings/{recording_id}/transcripts/{name}/restore")
def restore_earlier_transcript(recording: OwnerRecording, name: str, db: Db, me: Me) -> Response:
    transcript_replacement.restore(db, me, recording, name)
    return htmx_refresh()


def _fields_context(db: Session, recording: Recording) -> dict[str, Any]:
    in_use = fields.in_use(recordings.of_project(db, recording.project_id))
    return {"field_values": in_use, "suggested_fields": fields.SUGGESTED, "version_of": version_of}


def _goals_context(db: Session, recording: Recording) -> dict[str, Any]:
    return {
        "recording": recording,
        "documents": [(each, version_of(each.text)) for each in goal_documents(db, recording.id)],
        "free_name": goals.free_name(db, recording, "goal.txt"),
        "goal_length": LARGE_BUDGET.goal,
        "small_goal_length": SMALL_BUDGET.goal,
    }
