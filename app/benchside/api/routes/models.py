from typing import Literal

from fastapi import APIRouter

from benchside.api.access import Db, Me, OwnerProject
from benchside.api.model_names import OfferedModel
from benchside.api.schemas import Body
from benchside.projects import service as projects

router = APIRouter(tags=["Projects"])


class ModelChoice(Body):
    model: OfferedModel


@router.put("/projects/{project_id}/models/{step}", status_code=204)
def choose_model(
    project: OwnerProject,
    step: Literal["suggest", "scenes", "states", "timeline", "questions", "screen"],
    body: ModelChoice,
    db: Db,
    me: Me,
) -> None:
    """Choose the model for `suggest`, `scenes`, `states`, `timeline`, `questions` or `screen`.

    This is for owners. Nothing is sent to a hosted model until you agree to a batch's plan.
    """
    projects.choose_model(db, me, project, step, body.model)
