"""What an owner can do with the rows that are ticked in the project's table."""

from collections.abc import Sequence

from fastapi import APIRouter, Response
from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.db.tables import Project, Recording
from benchside.operations import batches, deletion
from benchside.projects import members
from benchside.releases import downloads
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.forms import FormList, FormText
from benchside.web.pages import changed, dialog, download

router = APIRouter()


@router.post("/projects/{project_id}/selection/assignees")
def choose_assignee(project: OwnerProject, db: Db, recording: FormList) -> Response:
    chosen = _selected(db, project, recording)
    people = [person for person, _ in members.of_project(db, project.id)]
    return dialog("selection/assign.html", project=project, recordings=chosen, people=people)


@router.post("/projects/{project_id}/selection/export")
def export_selection(project: OwnerProject, db: Db, recording: FormList) -> Response:
    chosen = _selected(db, project, recording)
    return download(downloads.archive_of(db, chosen), f"{project.name}.zip")


@router.post("/projects/{project_id}/selection/deletion")
def confirm_deletion(project: OwnerProject, db: Db, recording: FormList) -> Response:
    going = deletion.with_interviews(db, _selected(db, project, recording))
    return dialog("selection/delete.html", project=project, recordings=going)


@router.post("/projects/{project_id}/selection/withdrawals")
def delete_selection(
    project: OwnerProject, db: Db, me: Me, recording: FormList, count: FormText = ""
) -> Response:
    """Their number must be typed, so that neither a slip nor a new interview is deleted unseen."""
    going = deletion.with_interviews(db, _selected(db, project, recording))
    if count.strip() != str(len(going)):
        raise InputError(f"Nothing was deleted. Choose Delete again, and type {len(going)} to confirm.")
    deletion.delete_all_for_good(db, me, going)
    return changed()


def _selected(db: Session, project: Project, ids: list[str]) -> Sequence[Recording]:
    if not ids:
        raise InputError("Select some recordings first.")
    return batches.selected(db, project, ids)
