from fastapi import APIRouter, Request, Response

from benchside.annotation import assignments, progress, stretches
from benchside.annotation.assignments import Terms
from benchside.annotation.practice import attempts
from benchside.core.errors import NotFoundError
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
from benchside.web.forms import FormFlag, FormList, FormText
from benchside.web.pages import changed, dialog, render

router = APIRouter()


@router.get("/projects/{project_id}/work")
def work_page(request: Request, project: MemberProject, db: Db, me: Me) -> Response:
    work, rounds = progress.of_person(db, project.id, me), attempts.of_person(db, project.id, me)
    return render(request, "assignments/work.html", project=project, work=work, practice_rounds=rounds)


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
        workloads=progress.workloads(db, recordings),
    )


@router.post("/projects/{project_id}/assignments")
def assign(
    project: OwnerProject,
    db: Db,
    me: Me,
    recordings: FormList,
    person: FormText = "",
    start: FormText = "",
    end: FormText = "",
    without_suggestions: FormFlag = False,
) -> Response:
    """Whoever is assigned already keeps the terms that are left blank."""
    terms = Terms(stretches.parse(start, end), shows_suggestions=False if without_suggestions else None)
    assignments.assign(db, me, project.id, recordings, person, terms)
    return changed()


@router.get("/recordings/{recording_id}/assignments/{account_id}")
def assignment_dialog(recording: OwnerRecording, account_id: str, db: Db) -> Response:
    for share in progress.of_recording(db, recording).assigned:
        if share.person.id == account_id:
            return dialog("assignments/change.html", recording=recording, share=share)
    raise NotFoundError(f"{recording.name} is not assigned to that person.")


@router.put("/recordings/{recording_id}/assignments/{account_id}")
def change_assignment(
    recording: OwnerRecording,
    account_id: str,
    db: Db,
    me: Me,
    start: FormText = "",
    end: FormText = "",
    without_suggestions: FormFlag = False,
) -> Response:
    terms = Terms(stretches.parse(start, end) or stretches.WHOLE, shows_suggestions=not without_suggestions)
    assignments.change_terms(db, me, recording, account_id, terms)
    return changed()


@router.delete("/recordings/{recording_id}/assignments/{account_id}")
def unassign(recording: OwnerRecording, account_id: str, db: Db, me: Me) -> Response:
    assignments.unassign(db, me, recording, account_id)
    return changed()
