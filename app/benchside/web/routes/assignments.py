from fastapi import APIRouter, Request, Response

from benchside.annotation import assignments, progress
from benchside.projects import members
from benchside.web.access import (
    Db,
    Me,
    MemberProject,
    MemberRecording,
    OwnerProject,
    OwnerRecording,
    ReviewerProject,
)
from benchside.web.forms import FormList, FormText
from benchside.web.pages import changed, render

router = APIRouter()


@router.get("/projects/{project_id}/work")
def work_page(request: Request, project: MemberProject, db: Db, me: Me) -> Response:
    return render(
        request, "assignments/work.html", project=project, work=progress.of_person(db, project.id, me)
    )


@router.put("/recordings/{recording_id}/done")
def mark_done(recording: MemberRecording, db: Db, me: Me) -> Response:
    assignments.set_done(db, recording, me, done=True)
    return changed()


@router.delete("/recordings/{recording_id}/done")
def reopen_labelling(recording: MemberRecording, db: Db, me: Me) -> Response:
    assignments.set_done(db, recording, me, done=False)
    return changed()


@router.get("/projects/{project_id}/assignments")
def assignments_page(request: Request, project: ReviewerProject, db: Db) -> Response:
    recordings = progress.of_project(db, project.id)
    return render(
        request,
        "assignments/assignments.html",
        project=project,
        recordings=recordings,
        people=[person for person, _ in members.of_project(db, project.id)],
        workloads=progress.workloads(recordings),
    )


@router.post("/projects/{project_id}/assignments")
def assign(
    project: OwnerProject,
    db: Db,
    me: Me,
    recordings: FormList,
    person: FormText = "",
) -> Response:
    assignments.assign(db, me, project.id, recordings, person)
    return changed()


@router.delete("/recordings/{recording_id}/assignments/{account_id}")
def unassign(recording: OwnerRecording, account_id: str, db: Db, me: Me) -> Response:
    assignments.unassign(db, me, recording, account_id)
    return changed()
