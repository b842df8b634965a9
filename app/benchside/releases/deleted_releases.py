"""A deleted release waits in the project's bin, from where it can be restored."""

from sqlmodel import Session

from benchside.core.errors import ConflictError, NotFoundError
from benchside.db.tables import Account, Release
from benchside.projects import activity, bins
from benchside.releases import service as releases


def delete(db: Session, actor: Account, project_id: str, release_id: str) -> None:
    """Its items, and the runs that were made on it, stay."""
    bin_id = bins.open_for(db, project_id)
    release = _release(db, project_id, release_id)
    if release.project_id != bin_id:
        release.project_id, release.name = bin_id, bins.freed_name(release)
        activity.log(db, actor, project_id, "deleted a release")


def restore(db: Session, actor: Account, project_id: str, release_id: str) -> None:
    bins.open_for(db, project_id)
    release = _release(db, project_id, release_id)
    if release.project_id == project_id:
        return
    name = bins.own_name(release)
    if any(each.name == name for each in releases.of_project(db, project_id)):
        raise ConflictError(f"Another release is called “{name}” now. Delete that one first.")
    release.project_id, release.name = project_id, name
    activity.log(db, actor, project_id, "restored a release")


def of_project(db: Session, project_id: str) -> list[tuple[str, Release]]:
    """Each comes with the name that it had."""
    return [(bins.own_name(each), each) for each in releases.of_project(db, bins.id_of(project_id))]


def _release(db: Session, project_id: str, release_id: str) -> Release:
    release = db.get(Release, release_id)
    if release is None or release.project_id not in (project_id, bins.id_of(project_id)):
        raise NotFoundError("This project has no such release.")
    return release
