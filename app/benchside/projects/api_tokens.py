"""Personal tokens for the API. One stands for its owner, with whatever roles they have when it is used."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import Session, col, delete, select, update

from benchside.core.wording import required_text
from benchside.db.tables import Account, ApiToken, now
from benchside.projects.tokens import digest

PREFIX = "benchside_"  # so that a person or a scanner can tell what a leaked one is
LAST_USE_PRECISION = timedelta(minutes=1)  # so that most reads write nothing


def create(db: Session, account: Account, name: str) -> str:
    """Return the token, which cannot be had again."""
    token = PREFIX + secrets.token_urlsafe()
    name = required_text(name, "A token's name")
    db.add(ApiToken(account_id=account.id, name=name, token_hash=digest(token)))
    return token


def of_account(db: Session, account: Account) -> Sequence[ApiToken]:
    query = select(ApiToken).where(ApiToken.account_id == account.id)
    return db.exec(query.order_by(col(ApiToken.created_at))).all()


def revoke(db: Session, account: Account, token_id: str) -> None:
    db.exec(delete(ApiToken).filter_by(account_id=account.id, id=token_id))


def revoke_all(db: Session, account: Account) -> None:
    db.exec(delete(ApiToken).filter_by(account_id=account.id))


def use(db: Session, token: str) -> Account | None:
    """Return the token's owner. The use is committed at once, since a refused request counts too."""
    query = select(ApiToken, Account).join(Account).where(ApiToken.token_hash == digest(token))
    if not (found := db.exec(query).first()):
        return None
    stored, account = found
    if not stored.last_used_at or now() - stored.last_used_at > LAST_USE_PRECISION:
        db.exec(update(ApiToken).filter_by(id=stored.id).values(last_used_at=now()))
        db.commit()
    return account
