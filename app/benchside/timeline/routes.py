from fastapi import APIRouter, Response

from benchside.analysis.timeline import check
from benchside.db import fetch
from benchside.jobs import service as jobs
from benchside.projects.models import Project
from benchside.prompts.timeline import Note
from benchside.recordings.media import why_unplayable
from benchside.timeline import entries, scenes, states
from benchside.web.access import Db, MyRecording
from benchside.web.pages import render

router = APIRouter()


@router.get("/recordings/{recording_id}/timeline")
def timeline_page(recording: MyRecording, db: Db) -> Response:
    open_jobs = jobs.needing_attention(db, recording.project_id)
    return render(
        "timeline/timeline.html",
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        unplayable=why_unplayable(db, recording),
        scenes=scenes.of(db, recording.id),
        states=states.of(db, recording.id),
        entries=entries.of(db, recording.id),
        drafted=entries.DRAFTED,
        findings=check(entries.rows_of(db, recording.id)),
        jobs=[job for job in open_jobs if job.recording_id == recording.id],
    )


@router.get("/recordings/{recording_id}/scenes")
def scene_list(recording: MyRecording, db: Db) -> list[Note]:
    return [Note(scene.start, scene.end, scene.activity) for scene in scenes.of(db, recording.id)]
