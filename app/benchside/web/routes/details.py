from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response, UploadFile
from sqlmodel import Session

from benchside.annotation import goals, interviews, intro
from benchside.annotation.spans import export
from benchside.annotation.spans import service as spans
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import versions
from benchside.core.errors import NotFoundError
from benchside.db.tables import JobKind, Recording
from benchside.formats.transcript_formats import TranscriptFormat, write_lines, write_spans
from benchside.jobs import service as jobs
from benchside.prompts.context import LARGE_BUDGET, SMALL_BUDGET
from benchside.questions import findings, generation
from benchside.recordings.service import goal_documents
from benchside.releases.item_files import video_name
from benchside.web.access import Db, Me, OwnerRecording
from benchside.web.pages import changed, download, render

router = APIRouter()
Text = Annotated[str, Form()]
Format = Annotated[TranscriptFormat, Query(alias="format")]


@router.get("/recordings/{recording_id}/details")
def details(recording: OwnerRecording, db: Db) -> Response:
    open_jobs = jobs.needing_attention(db, recording.project_id)
    return render(
        "details/details.html",
        **_goals(db, recording),
        proposal=intro.proposal(db, recording),
        withheld=len(generation.withheld(db, recording)),
        experiments=interviews.possible_experiments(db, recording),
        why_fixed=interviews.why_kind_is_fixed(db, recording),
        jobs=[job for job in open_jobs if (job.recording_id, job.kind) == (recording.id, JobKind.TRANSCRIBE)],
        earlier=versions.of_recording(recording),
        line_count=transcripts.count_lines(db, recording.id),
        span_count=0 if recording.interview_of_id else spans.counts(db, recording.id)[0],
    )


@router.get("/recordings/{recording_id}/transcript")
def download_transcript(
    recording: OwnerRecording, db: Db, target: Format = TranscriptFormat.JSON
) -> Response:
    if not (
        lines := [transcripts.to_transcript_line(line) for line in transcripts.lines_of(db, recording.id)]
    ):
        raise NotFoundError(f"{recording.name} has no transcript yet. Transcribe it, or import one.")
    return download(write_lines(lines, target), f"{recording.name}_transcript.{target}")


@router.get("/recordings/{recording_id}/spans")
def download_spans(recording: OwnerRecording, db: Db, target: Format = TranscriptFormat.JSON) -> Response:
    if recording.interview_of_id or not (rows := export.rows_of(db, recording.id)):
        raise NotFoundError(f"{recording.name} has no labelled spans.")
    content = write_spans(rows, target, video_name(db, recording), f"{recording.name}_transcript.json")
    return download(content, f"{recording.name}_spans.{target}")


@router.put("/recordings/{recording_id}/goals/{name}")
def write_goal(
    recording: OwnerRecording, name: str, db: Db, me: Me, text: Text = "", version: Text = ""
) -> Response:
    response = changed()
    response.headers["ETag"] = f'"{goals.write(db, me, recording, name, text, version)}"'
    return response


@router.post("/recordings/{recording_id}/goals")
def add_goals(recording: OwnerRecording, files: list[UploadFile], db: Db, me: Me) -> Response:
    for file in files:
        goals.add_file(db, me, recording, file.filename or "goal.txt", file.file.read())
    return render("details/goals.html", **_goals(db, recording))


@router.delete("/recordings/{recording_id}/goals/{name}")
def remove_goal(recording: OwnerRecording, name: str, db: Db, me: Me) -> Response:
    goals.remove(db, me, recording, name)
    return render("details/goals.html", **_goals(db, recording))


@router.put("/recordings/{recording_id}/intro")
def set_intro(recording: OwnerRecording, db: Db, me: Me, length: Text = "") -> Response:
    intro.set_length(db, me, recording, length)
    findings.recheck(db, recording)
    return changed()


@router.put("/recordings/{recording_id}/experiment")
def set_experiment(recording: OwnerRecording, db: Db, me: Me, experiment: Text = "") -> Response:
    interviews.set_experiment(db, me, recording, experiment or None)
    return Response(status_code=204, headers={"HX-Refresh": "true"})


def _goals(db: Session, recording: Recording) -> dict[str, Any]:
    return {
        "recording": recording,
        "documents": [(each, goals.version_of(each.text)) for each in goal_documents(db, recording.id)],
        "free_name": goals.free_name(db, recording, "goal.txt"),
        "goal_length": LARGE_BUDGET.goal,
        "small_goal_length": SMALL_BUDGET.goal,
    }
