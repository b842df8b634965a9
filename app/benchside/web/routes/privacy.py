from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.core.errors import InputError
from benchside.operations import deletion
from benchside.projects import hosting
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import changed

router = APIRouter()


@router.put("/projects/{project_id}/hosting")
def forbid_hosted_models(
    project: OwnerProject, db: Db, me: Me, forbidden: Annotated[bool, Form()] = False
) -> Response:
    hosting.set_allowed(db, me, project, allowed=not forbidden)
    return changed()


@router.post("/projects/{project_id}/withdrawals")
def delete_recording(project: OwnerProject, db: Db, me: Me, name: Annotated[str, Form()] = "") -> Response:
    """It goes by a typed name, so that it cannot happen by a slip of the mouse."""
    if (recording := recordings.named(db, project.id, name)) is None:
        raise InputError(f"This project has no recording called “{name}”. Type its name exactly.")
    deletion.delete_for_good(db, me, recording)
    return Response(status_code=204, headers={"HX-Redirect": f"/projects/{project.id}/jobs"})
