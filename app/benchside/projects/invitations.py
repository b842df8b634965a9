"""Single-use links, each named by a token. People pass them on themselves, so no mail server is needed."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import Session, col, delete, or_, select

from benchside.core.errors import NotFoundError
from benchside.db import fetch
from benchside.db.tables import Account, Invitation, Role, now
from benchside.projects import accounts, activity, members
from benchside.projects import service as projects
from benchside.projects.tokens import digest

JOIN_LIFETIME, RESET_LIFETIME = timedelta(days=7), timedelta(days=1)
INVALID_LINK = "This link has been used or replaced, or has expired. Sign in, or ask for a new link."


def for_owner(db: Session) -> str:
    """Return the token of a link that creates the owner's account. Earlier such links stop working."""
    db.exec(delete(Invitation).filter_by(project_id=None, account_id=None))
    return _issue(db)


def for_project(db: Session, actor: Account, project_id: str, role: Role) -> str:
    activity.log(db, actor, project_id, "invited someone as", role)
    return _issue(db, project_id=project_id, role=role, maker_id=actor.id, expires_at=now() + JOIN_LIFETIME)


def for_password_reset(db: Session, actor: Account, project_id: str, account: Account) -> str:
    activity.log(db, actor, project_id, "made a password link for", account.name)
    db.exec(delete(Invitation).where(col(Invitation.account_id) == account.id))
    return _issue(db, account_id=account.id, expires_at=now() + RESET_LIFETIME)


def unused(db: Session, project_id: str) -> Sequence[Invitation]:
    query = select(Invitation).where(Invitation.project_id == project_id, col(Invitation.expires_at) > now())
    return db.exec(query.order_by(col(Invitation.created_at))).all()


def cancel(db: Session, actor: Account, project_id: str, invitation_id: str) -> None:
    db.exec(delete(Invitation).filter_by(project_id=project_id, id=invitation_id))
    activity.log(db, actor, project_id, "cancelled an invitation")


def find(db: Session, token: str) -> Invitation:
    unexpired = or_(col(Invitation.expires_at).is_(None), col(Invitation.expires_at) > now())
    query = select(Invitation).where(Invitation.token_hash == digest(token), unexpired)
    if invitation := db.exec(query).first():
        return invitation
    raise NotFoundError(INVALID_LINK)


def accept(db: Session, token: str, name: str, password: str) -> Account:
    """Make the account that a link is for, or give it its new password."""
    invitation = _redeem(db, token)
    if invitation.account_id:
        account = fetch(db, Account, invitation.account_id)
        accounts.set_password(db, account, password)
        return account
    account = accounts.create_account(db, name, password, is_owner=not invitation.project_id)
    _grant_access(db, invitation, account)
    return account


def accept_as(db: Session, token: str, account: Account) -> None:
    """Join a project with an account that exists."""
    invitation = _redeem(db, token)
    if not invitation.project_id:
        raise NotFoundError(INVALID_LINK)
    _grant_access(db, invitation, account)


def _grant_access(db: Session, invitation: Invitation, account: Account) -> None:
    if invitation.project_id and invitation.role:
        members.add(db, invitation.project_id, account, Role(invitation.role))
    else:
        projects.add_owner_to_all(db, account)


def _issue(db: Session, **fields: object) -> str:
    token = secrets.token_urlsafe()
    db.add(Invitation.model_validate({"token_hash": digest(token), **fields}))
    return token


def _redeem(db: Session, token: str) -> Invitation:
    invitation = find(db, token)
    # Of two requests that find it together, only one deletes the row.
    if not db.exec(delete(Invitation).where(col(Invitation.id) == invitation.id)).rowcount:
        raise NotFoundError(INVALID_LINK)
    return invitation
