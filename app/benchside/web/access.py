"""Access rules. Every route depends on `anyone` or on `signed_in`, most of them through a loader below."""

from collections.abc import Callable, Iterator
from typing import Annotated

from fastapi import Cookie, Depends, Request
from sqlmodel import Session

from benchside.annotation import assignments
from benchside.core.errors import BenchsideError, ForbiddenError, NotFoundError
from benchside.db import fetch, transaction
from benchside.db.tables import Account, Item, Job, Project, Recording, Release, Role
from benchside.projects import accounts
from benchside.projects import service as projects
from benchside.web.concurrency import connection_slot

COOKIE = "benchside"


class SignInRequiredError(BenchsideError):
    pass


def _database(_slot: Annotated[None, Depends(connection_slot, scope="function")]) -> Iterator[Session]:
    with transaction() as db:
        yield db


# The scope commits before the response leaves, so whatever a browser is told was saved is on disk.
Db = Annotated[Session, Depends(_database, scope="function")]
SignInToken = Annotated[str, Cookie(alias=COOKIE)]


def anyone() -> None:
    """The route is open to strangers on purpose."""


def signed_in(request: Request, db: Db, sign_in_token: SignInToken = "") -> Account:
    if account := accounts.signed_in(db, sign_in_token):
        request.state.account = account
        return account
    raise SignInRequiredError("Sign in to go on.")


Me = Annotated[Account, Depends(signed_in)]


def server_owner(me: Me) -> None:
    if not me.is_owner:
        raise ForbiddenError("Only the server's owner can do that.")


def may(request: Request, minimum: str) -> bool:
    """Whether the account has at least this role in the project that one of the loaders below has found."""
    role: Role | None = getattr(request.state, "role", None)
    return role is not None and role.includes(Role(minimum))


def _not_found(noun: str) -> NotFoundError:
    """Outsiders are told the same whether or not the thing exists."""
    return NotFoundError(f"There is no such {noun} in your projects.")


def _require_role(
    request: Request, db: Session, me: Account, project_id: str, noun: str, minimum: Role
) -> None:
    role = projects.role_of(db, project_id, me)
    if role is None:
        raise _not_found(noun)
    if not role.includes(minimum):
        who = "owners" if minimum == Role.OWNER else "owners and reviewers"
        raise ForbiddenError(f"That is for the project's {who}. An owner can change your role.")
    request.state.role = role


def _project(minimum: Role) -> Callable[..., Project]:
    def load(project_id: str, request: Request, db: Db, me: Me) -> Project:
        if not (project := db.get(Project, project_id)):
            raise _not_found("project")
        _require_role(request, db, me, project.id, "project", minimum)
        return project

    return load


def _recording(minimum: Role, *, to_watch: bool = False) -> Callable[..., Recording]:
    """An annotator reaches only what is assigned to them."""
    is_assigned = assignments.may_watch if to_watch else assignments.current_assignment

    def load(recording_id: str, request: Request, db: Db, me: Me) -> Recording:
        if not (recording := db.get(Recording, recording_id)):
            raise _not_found("recording")
        _require_role(request, db, me, recording.project_id, "recording", minimum)
        if not may(request, Role.REVIEWER) and not is_assigned(db, recording, me):
            raise NotFoundError("This recording is not assigned to you.")
        return recording

    return load


def _item(item_id: str, request: Request, db: Db, me: Me) -> Item:
    if not (item := db.get(Item, item_id)):
        raise _not_found("item")
    _require_role(request, db, me, fetch(db, Recording, item.recording_id).project_id, "item", Role.REVIEWER)
    return item


def _job(job_id: str, request: Request, db: Db, me: Me) -> Job:
    if not (job := db.get(Job, job_id)):
        raise _not_found("job")
    _require_role(request, db, me, job.project_id, "job", Role.OWNER)
    return job


def _release(release_id: str, request: Request, db: Db, me: Me) -> Release:
    if not (release := db.get(Release, release_id)):
        raise _not_found("release")
    _require_role(request, db, me, release.project_id, "release", Role.REVIEWER)
    return release


# For any member, annotators included.
MemberProject = Annotated[Project, Depends(_project(Role.ANNOTATOR))]
MemberRecording = Annotated[Recording, Depends(_recording(Role.ANNOTATOR))]
WatchableRecording = Annotated[Recording, Depends(_recording(Role.ANNOTATOR, to_watch=True))]

# For reviewers and owners.
ReviewerProject = Annotated[Project, Depends(_project(Role.REVIEWER))]
ReviewerRecording = Annotated[Recording, Depends(_recording(Role.REVIEWER))]
ReviewerItem = Annotated[Item, Depends(_item)]
ReviewerRelease = Annotated[Release, Depends(_release)]

# For owners.
OwnerProject = Annotated[Project, Depends(_project(Role.OWNER))]
OwnerRecording = Annotated[Recording, Depends(_recording(Role.OWNER))]
OwnerJob = Annotated[Job, Depends(_job)]
