from typing import Annotated

from fastapi import APIRouter, Query, Response

from benchside.projects import activity, members
from benchside.recordings import service as recordings
from benchside.web.access import Db, OwnerProject
from benchside.web.pages import render

router = APIRouter()


@router.get("/projects/{project_id}/activity")
def activity_page(
    project: OwnerProject, wanted: Annotated[activity.ActivityFilter, Query()], db: Db
) -> Response:
    entries, more = activity.read(db, project.id, wanted)
    return render(
        "people/activity.html",
        project=project,
        wanted=wanted,
        entries=entries,
        more=more,
        members=members.of_project(db, project.id),
        recordings=recordings.of_project(db, project.id),
    )
