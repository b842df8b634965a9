from typing import Annotated

from fastapi import APIRouter, Query, Response

from benchside.activity import log
from benchside.people import members
from benchside.recordings import service as recordings
from benchside.web.access import Db, OwnedProject
from benchside.web.pages import render

router = APIRouter()


@router.get("/projects/{project_id}/activity")
def activity_page(project: OwnedProject, wanted: Annotated[log.Wanted, Query()], db: Db) -> Response:
    entries, more = log.read(db, project.id, wanted)
    return render(
        "people/activity.html",
        project=project,
        wanted=wanted,
        entries=entries,
        more=more,
        members=members.of(db, project.id),
        recordings=recordings.of_project(db, project.id),
    )
