from sqlmodel import Session, select

from benchside.core.errors import ConflictError
from benchside.core.model_names import ModelName
from benchside.db.tables import Account, Project
from benchside.projects import activity


def refuse_if_forbidden(db: Session, project_id: str, model: ModelName) -> None:
    """This is checked when a job is estimated, when it is queued, and repeatedly while it runs."""
    if not model.hosted:
        return
    model.require_defined()
    if not db.exec(select(Project.allows_hosted_models).where(Project.id == project_id)).one():
        raise ConflictError(
            f"This project forbids hosted models, so nothing is sent to {model.destination}. "
            "Choose the built-in model, or allow hosted ones in Settings."
        )


def set_allowed(db: Session, actor: Account, project: Project, *, allowed: bool) -> None:
    project.allows_hosted_models = allowed
    activity.log(db, actor, project.id, "set hosted models to be", "allowed" if allowed else "forbidden")
