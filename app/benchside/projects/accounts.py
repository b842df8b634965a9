import secrets
from collections.abc import Sequence
from datetime import timedelta

from pwdlib import PasswordHash
from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, select

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.wording import required_text
from benchside.db import insert
from benchside.db.tables import Account, Invitation, SignIn, now
from benchside.projects import api_tokens, throttle
from benchside.projects.tokens import digest

MIN_PASSWORD = 10
SIGN_IN_LIFETIME = timedelta(days=30)

_argon2 = PasswordHash.recommended()

_ACCOUNT_BY_TOKEN = (
    select(Account)
    .join(SignIn)
    .where(SignIn.token_hash == bindparam("digest"), col(SignIn.expires_at) > bindparam("now"))
)


def has_owner(db: Session) -> bool:
    return db.exec(select(Account).where(Account.is_owner)).first() is not None


def list_all(db: Session) -> Sequence[Account]:
    return db.exec(select(Account).order_by(col(Account.login))).all()


def named(db: Session, name: str) -> Account | None:
    return db.exec(select(Account).where(Account.login == _login(name))).first()


def create_account(db: Session, name: str, password: str, *, is_owner: bool = False) -> Account:
    name, hashed = required_text(name, "Your name"), _hash_password(password)
    if named(db, name):
        raise InputError(f"The name “{name}” is taken.")
    return insert(db, Account(name=name, login=_login(name), password_hash=hashed, is_owner=is_owner))


def set_password(db: Session, account: Account, password: str) -> None:
    """Also end its sign-ins and revoke its tokens, in case someone else knew the old password."""
    account.password_hash = _hash_password(password)
    throttle.reset(db, account.login)
    sign_out_everywhere(db, account)
    api_tokens.revoke_all(db, account)


def sign_out_everywhere(db: Session, account: Account) -> None:
    """End the account's sign-ins, and cancel any link that resets its password."""
    db.exec(delete(SignIn).where(col(SignIn.account_id) == account.id))
    db.exec(delete(Invitation).where(col(Invitation.account_id) == account.id))


def authenticate(db: Session, name: str, password: str, address: str) -> Account:
    """`address` is the client's network address, by which attempts are throttled."""
    throttle.count_attempt(db, _login(name), address)
    account = named(db, name)
    if account is None:
        _argon2.hash(password)  # An unknown name takes as long to refuse as a wrong password.
    elif _argon2.verify(password, account.password_hash):
        throttle.reset(db, account.login)
        return account
    raise InputError("That name and password do not match.")


def sign_in(db: Session, account: Account) -> str:
    """Return the token for the account's browser to keep."""
    db.exec(delete(SignIn).where(col(SignIn.expires_at) < now()))
    token = secrets.token_urlsafe()
    db.add(SignIn(account_id=account.id, token_hash=digest(token), expires_at=now() + SIGN_IN_LIFETIME))
    return token


def signed_in(db: Session, token: str) -> Account | None:
    return db.exec(_ACCOUNT_BY_TOKEN, params={"digest": digest(token), "now": now()}).first()


def sign_out(db: Session, token: str) -> None:
    db.exec(delete(SignIn).where(col(SignIn.token_hash) == digest(token)))


def _login(name: str) -> str:
    return normalise(name).casefold()


def _hash_password(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise InputError(f"Choose a password of at least {MIN_PASSWORD} characters.")
    return _argon2.hash(password)
