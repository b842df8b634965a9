import secrets
from datetime import timedelta
from hashlib import sha256

from pwdlib import PasswordHash
from sqlmodel import Session, col, delete, select

from benchside.accounts.models import Account, Invitation, SignIn
from benchside.db import insert
from benchside.errors import InputError, NotFoundError
from benchside.formats.text import normalise
from benchside.projects import service as projects
from benchside.tables import now
from benchside.wording import required

MIN_PASSWORD = 10
SIGN_IN_LASTS = timedelta(days=30)
SPENT_LINK = "This link has been used or replaced. Sign in, or open the newest link that Benchside printed."

_argon2 = PasswordHash.recommended()


def has_owner(db: Session) -> bool:
    return db.exec(select(Account).where(Account.is_owner)).first() is not None


def invite_owner(db: Session) -> str:
    """Return the token of a fresh link that makes the owner's account. Earlier links stop working."""
    db.exec(delete(Invitation))
    token = secrets.token_urlsafe()
    db.add(Invitation(token_hash=_digest(token)))
    return token


def check_invitation(db: Session, token: str) -> None:
    if not db.exec(select(Invitation).where(Invitation.token_hash == _digest(token))).first():
        raise NotFoundError(SPENT_LINK)


def create_owner(db: Session, token: str, name: str, password: str) -> Account:
    check_invitation(db, token)
    owner = create_account(db, name, password, is_owner=True)
    # Of two requests that pass the check together, only one deletes the row.
    if not db.exec(delete(Invitation).where(col(Invitation.token_hash) == _digest(token))).rowcount:
        raise NotFoundError(SPENT_LINK)
    projects.hand_over_all(db, owner)
    return owner


def create_account(db: Session, name: str, password: str, *, is_owner: bool = False) -> Account:
    name = required(name, "Your name")
    if len(password) < MIN_PASSWORD:
        raise InputError(f"Choose a password of at least {MIN_PASSWORD} characters.")
    if _named(db, name):
        raise InputError(f"The name “{name}” is taken.")
    hashed = _argon2.hash(password)
    return insert(db, Account(name=name, login=name.casefold(), password_hash=hashed, is_owner=is_owner))


def authenticate(db: Session, name: str, password: str) -> Account:
    account = _named(db, name)
    if account is None:
        _argon2.hash(password)  # An unknown name takes as long to refuse as a wrong password.
    elif _argon2.verify(password, account.password_hash):
        return account
    raise InputError("That name and password do not match.")


def sign_in(db: Session, account: Account) -> str:
    """Return the token for the account's browser to keep."""
    db.exec(delete(SignIn).where(col(SignIn.expires_at) < now()))
    token = secrets.token_urlsafe()
    db.add(SignIn(account_id=account.id, token_hash=_digest(token), expires_at=now() + SIGN_IN_LASTS))
    return token


def signed_in(db: Session, token: str) -> Account | None:
    query = select(Account).join(SignIn).where(SignIn.token_hash == _digest(token), SignIn.expires_at > now())
    return db.exec(query).first()


def sign_out(db: Session, token: str) -> None:
    db.exec(delete(SignIn).where(col(SignIn.token_hash) == _digest(token)))


def _named(db: Session, name: str) -> Account | None:
    return db.exec(select(Account).where(Account.login == normalise(name).casefold())).first()


def _digest(token: str) -> str:
    """Only digests are stored, so a copy of the database signs nobody in."""
    return sha256(token.encode()).hexdigest()
