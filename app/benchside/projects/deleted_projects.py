"""A deleted project is closed to everyone and gives up its name, until one of its owners restores it."""

from sqlmodel import Session, col, select
from sqlmodel import delete as delete_from

from benchside.core.errors import ConflictError, NotFoundError
from benchside.db.tables import (
    UNFINISHED,
    Account,
    Invitation,
    Job,
    JobKind,
    JobState,
    Membership,
    Project,
    Role,
)
from benchside.projects import activity, bins
from benchside.projects import service as projects


def delete(db: Session, actor: Account, project: Project) -> None:
    erasing = (col(Job.kind) == JobKind.ERASE) & (col(Job.state) != JobState.DONE)
    query = select(Job).where(Job.project_id == project.id, col(Job.state).in_(UNFINISHED) | erasing)
    if busy := db.exec(query).first():
        raise ConflictError(f"“{busy.title}” has not finished. See to it on Jobs first.")
    project.name = bins.freed_name(project)
    db.exec(delete_from(Invitation).where(col(Invitation.project_id) == project.id))
    activity.log(db, actor, project.id, "deleted the project")


def restore(db: Session, actor: Account, project_id: str) -> None:
    if projects.role_of(db, project_id, actor):
        return
    deleted = {project.id: (name, project) for name, project in of_owner(db, actor)}
    if project_id not in deleted:
        raise NotFoundError("There is no such project among your deleted ones.")
    name, project = deleted[project_id]
    if projects.named(db, name):
        raise ConflictError(f"Another project is called “{name}” now. Rename that one first.")
    project.name = name
    activity.log(db, actor, project.id, "restored the project")


def of_owner(db: Session, account: Account) -> list[tuple[str, Project]]:
    """Each comes with the name that it had."""
    query = select(Project).join(Membership).filter_by(account_id=account.id, role=Role.OWNER)
    deleted = db.exec(query.where(~bins.IS_IN_USE).order_by(col(Project.created_at)))
    return [(bins.own_name(project), project) for project in deleted]
