from uuid import UUID

from fastapi import APIRouter, Response

from benchside.db import fetch
from benchside.jobs import service as jobs
from benchside.projects import service as projects
from benchside.projects.models import Project
from benchside.recordings.media import why_unplayable
from benchside.timeline import editing, entries, scenes, states, views
from benchside.web.access import Db, Me, MyRecording, ReviewedRecording
from benchside.web.pages import render

router = APIRouter()


@router.get("/recordings/{recording_id}/timeline")
def timeline_page(recording: ReviewedRecording, db: Db, me: Me) -> Response:
    project = fetch(db, Project, recording.project_id)
    open_jobs = jobs.needing_attention(db, project.id)
    return render(
        "timeline/timeline.html",
        project=project,
        recording=recording,
        me=me,
        unplayable=why_unplayable(db, recording),
        scenes=scenes.of(db, recording.id),
        states=states.of(db, recording.id),
        can_describe=projects.model_for(project, "states").sees_video,
        entries=[entry for entry in entries.of(db, recording.id) if entry.made_by != editing.BY_HAND],
        drafted=entries.DRAFTED,
        max_text=editing.MAX_TEXT,
        jobs=[job for job in open_jobs if job.recording_id == recording.id],
    )


@router.get("/recordings/{recording_id}/timeline/entries")
def timeline(recording: ReviewedRecording, db: Db) -> views.Json:
    return views.timeline(db, recording.id)


@router.put("/recordings/{recording_id}/timeline/edits/{edit_id}")
def edit(recording: ReviewedRecording, edit_id: UUID, edit: editing.Edit, db: Db, me: Me) -> views.Json:
    editing.apply(db, recording, str(edit_id), edit, me)
    return views.timeline(db, recording.id)


@router.get("/recordings/{recording_id}/timeline/evidence")
def evidence(recording: ReviewedRecording, db: Db) -> views.Json:
    return views.evidence(db, recording.id)


@router.get("/recordings/{recording_id}/scenes")
def scene_list(recording: MyRecording, db: Db) -> list[views.Json]:
    return views.scene_list(db, recording.id)
