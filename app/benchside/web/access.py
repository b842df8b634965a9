"""Access rules. Every route depends on `anyone` or on `signed_in`, most of them through a loader below."""

from collections.abc import Callable, Iterator
from typing import Annotated, TypeVar

from fastapi import Cookie, Depends, Request
from sqlmodel import Session

from benchside.annotation import assignments
from benchside.annotation.practice import attempts
from benchside.core.errors import BenchsideError, ForbiddenError, NotFoundError
from benchside.db import fetch, transaction
from benchside.db.tables import Account, Item, Job, Project, Recording, Release, Role, Run
from benchside.projects import accounts, members
from benchside.projects import service as projects
from benchside.tasks.registry import UNANSWERED_TASKS
from benchside.web.concurrency import connection_slot

COOKIE = "benchside"

Guarded = TypeVar("Guarded", Project, Recording, Item, Job, Release, Run)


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


def has_team(request: Request) -> bool:
    """Whether that project has more than one member. Only a page that asks pays for the query."""
    return hasattr(request.state, "has_team") and bool(request.state.has_team())


def _project_id(db: Session, row: Project | Recording | Item | Job | Release | Run) -> str:
    if isinstance(row, Item):
        return fetch(db, Recording, row.recording_id).project_id
    return row.id if isinstance(row, Project) else row.project_id


def load_row(
    request: Request, db: Session, me: Account, table: type[Guarded], row_id: str, minimum: Role
) -> Guarded:
    """Outsiders are told the same whether or not the thing exists."""
    row = db.get(table, row_id)
    if row is None or (role := projects.role_of(db, _project_id(db, row), me)) is None:
        raise NotFoundError(f"There is no such {table.__name__.lower()} in your projects.")
    if not role.includes(minimum):
        who = "owners" if minimum == Role.OWNER else "owners and reviewers"
        raise ForbiddenError(f"That is for the project's {who}. An owner can change your role.")
    request.state.role = role
    request.state.has_team = lambda: len(members.of_project(db, _project_id(db, row))) > 1
    return row


def _may_watch(db: Session, recording: Recording, me: Account) -> bool:
    return assignments.may_watch(db, recording, me) or attempts.may_watch(db, recording, me)


class Loaders:
    """Makes the dependencies that load a row for whoever `identify` finds, by a cookie or by a token."""

    def __init__(self, identify: Callable[..., Account]) -> None:
        self.me = Depends(identify)

    def project(self, minimum: Role) -> Callable[..., Project]:
        def load(project_id: str, request: Request, db: Db, me: Annotated[Account, self.me]) -> Project:
            return load_row(request, db, me, Project, project_id, minimum)

        return load

    def recording(self, minimum: Role, *, to_watch: bool = False) -> Callable[..., Recording]:
        """An annotator reaches only what is assigned to them."""
        is_assigned = _may_watch if to_watch else assignments.current_assignment

        def load(recording_id: str, request: Request, db: Db, me: Annotated[Account, self.me]) -> Recording:
            recording = load_row(request, db, me, Recording, recording_id, minimum)
            if not may(request, Role.REVIEWER) and not is_assigned(db, recording, me):
                raise NotFoundError("This recording is not assigned to you.")
            return recording

        return load

    def item(self) -> Callable[..., Item]:
        """Every route of an item shows or changes its key, and a hidden one is stored as the first option."""

        def load(item_id: str, request: Request, db: Db, me: Annotated[Account, self.me]) -> Item:
            item = load_row(request, db, me, Item, item_id, Role.REVIEWER)
            if item.task in UNANSWERED_TASKS:
                raise NotFoundError("This item's data set hides its answers, so it cannot be reviewed.")
            return item

        return load

    def job(self) -> Callable[..., Job]:
        def load(job_id: str, request: Request, db: Db, me: Annotated[Account, self.me]) -> Job:
            return load_row(request, db, me, Job, job_id, Role.OWNER)

        return load

    def release(self, minimum: Role) -> Callable[..., Release]:
        def load(release_id: str, request: Request, db: Db, me: Annotated[Account, self.me]) -> Release:
            return load_row(request, db, me, Release, release_id, minimum)

        return load

    def run(self) -> Callable[..., Run]:
        def load(run_id: str, request: Request, db: Db, me: Annotated[Account, self.me]) -> Run:
            return load_row(request, db, me, Run, run_id, Role.REVIEWER)

        return load


_load = Loaders(signed_in)

# For any member, annotators included.
MemberProject = Annotated[Project, Depends(_load.project(Role.ANNOTATOR))]
MemberRecording = Annotated[Recording, Depends(_load.recording(Role.ANNOTATOR))]
WatchableRecording = Annotated[Recording, Depends(_load.recording(Role.ANNOTATOR, to_watch=True))]

# For reviewers and owners.
ReviewerProject = Annotated[Project, Depends(_load.project(Role.REVIEWER))]
ReviewerRecording = Annotated[Recording, Depends(_load.recording(Role.REVIEWER))]
ReviewerItem = Annotated[Item, Depends(_load.item())]
ReviewerRelease = Annotated[Release, Depends(_load.release(Role.REVIEWER))]

# For owners.
OwnerProject = Annotated[Project, Depends(_load.project(Role.OWNER))]
OwnerRecording = Annotated[Recording, Depends(_load.recording(Role.OWNER))]
OwnerRelease = Annotated[Release, Depends(_load.release(Role.OWNER))]
OwnerJob = Annotated[Job, Depends(_load.job())]
