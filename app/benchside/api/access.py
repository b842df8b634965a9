"""The pages' access rules, for the owner of a token. The sign-in cookie is never read here."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from benchside.db.tables import Account, Item, Job, Project, Recording, Release, Role, Run
from benchside.projects import api_tokens
from benchside.web.access import Db, Loaders, SignInRequiredError

__all__ = ["Db"]

_bearer = HTTPBearer(
    scheme_name="token",
    description="A personal token, from the account page or from `benchside user token NAME`.",
    auto_error=False,
)


def token_owner(db: Db, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Account:
    if not bearer:
        raise SignInRequiredError(
            "Send a token as “Authorization: Bearer TOKEN”. Make one on your account page."
        )
    if account := api_tokens.use(db, bearer.credentials):
        return account
    raise SignInRequiredError("This token is unknown or has been revoked. Make another on your account page.")


Me = Annotated[Account, Depends(token_owner)]
_load = Loaders(token_owner)

# For any member, annotators included.
MemberProject = Annotated[Project, Depends(_load.project(Role.ANNOTATOR))]
MemberRecording = Annotated[Recording, Depends(_load.recording(Role.ANNOTATOR))]

# For reviewers and owners.
ReviewerProject = Annotated[Project, Depends(_load.project(Role.REVIEWER))]
ReviewerRecording = Annotated[Recording, Depends(_load.recording(Role.REVIEWER))]
ReviewerItem = Annotated[Item, Depends(_load.item())]
ReviewerRelease = Annotated[Release, Depends(_load.release(Role.REVIEWER))]
ReviewerRun = Annotated[Run, Depends(_load.run())]

# For owners.
OwnerProject = Annotated[Project, Depends(_load.project(Role.OWNER))]
OwnerRecording = Annotated[Recording, Depends(_load.recording(Role.OWNER))]
OwnerRelease = Annotated[Release, Depends(_load.release(Role.OWNER))]
OwnerJob = Annotated[Job, Depends(_load.job())]
