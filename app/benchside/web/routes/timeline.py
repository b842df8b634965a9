from uuid import UUID

from fastapi import APIRouter, Request, Response

from benchside.db import fetch
from benchside.db.tables import Project
from benchside.jobs import service as jobs
from benchside.projects import service as projects
from benchside.timeline import clip_states, contents, edits, entries, scenes
from benchside.timeline.merging import MADE_BY_PERSON
from benchside.timeline.rows import MAX_DETAIL, MAX_TEXT
from benchside.web.access import Db, Me, MemberRecording, ReviewerRecording
from benchside.web.concurrency import SAVE
from benchside.web.pages import render
from benchside.web.playback import media_of

router = APIRouter()


@router.get("/recordings/{recording_id}/timeline")
def timeline_page(request: Request, recording: ReviewerRecording, db: Db) -> Response:
    project = fetch(db, Project, recording.project_id)
    return render(
        request,
        "timeline/timeline.html",
        project=project,
        recording=recording,
        media=media_of(db, recording),
        scenes=scenes.of_recording(db, recording.id),
        states=clip_states.of_recording(db, recording.id),
        can_describe=projects.model_for(project, "states").sees_video and scenes.has_ready_video(recording),
        scenes_without_state=clip_states.scenes_without_state(db, recording.id),
        entries=[
            entry for entry in entries.of_recording(db, recording.id) if entry.made_by != MADE_BY_PERSON
        ],
        is_current=entries.is_current(db, recording),
        by_person=MADE_BY_PERSON,
        drafted=entries.DRAFTED_PREFIX,
        max_text=MAX_TEXT,
        max_detail=MAX_DETAIL,
        jobs=jobs.needing_attention(db, project.id, recording_id=recording.id),
    )


@router.get("/recordings/{recording_id}/timeline/entries")
def timeline_entries(recording: ReviewerRecording, db: Db, since: int | None = None) -> contents.Json:
    return contents.timeline(db, recording, since)


@router.put("/recordings/{recording_id}/timeline/edits/{edit_id}", dependencies=SAVE)
def save_timeline_edit(
    recording: ReviewerRecording, edit_id: UUID, edit: edits.TimelineEdit, db: Db, me: Me
) -> contents.Json:
    edits.apply(db, recording, str(edit_id), edit, me)
    return contents.timeline(db, recording)


@router.get("/recordings/{recording_id}/timeline/evidence")
def timeline_evidence(recording: ReviewerRecording, db: Db) -> contents.Json:
    return contents.evidence(db, recording.id)


@router.get("/recordings/{recording_id}/scenes")
def recording_scenes(recording: MemberRecording, db: Db) -> list[contents.Json]:
    return contents.scene_list(db, recording.id)
