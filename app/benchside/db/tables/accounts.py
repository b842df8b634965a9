from datetime import datetime

from sqlmodel import Field

from benchside.db.tables.base import DatedRow, belongs_to, optionally_belongs_to, refers_to


class Account(DatedRow, table=True):
    name: str
    login: str = Field(unique=True, description="The name, folded so that case does not matter.")
    password_hash: str
    is_owner: bool = False


class SignIn(DatedRow, table=True):
    __tablename__ = "sign_in"

    account_id: str = belongs_to("account")
    token_hash: str = Field(unique=True)
    expires_at: datetime


class ApiToken(DatedRow, table=True):
    __tablename__ = "api_token"

    account_id: str = belongs_to("account")
    name: str
    token_hash: str = Field(unique=True)
    last_used_at: datetime | None = None


class Invitation(DatedRow, table=True):
    """A single-use link that joins a project, resets a password, or else creates the owner's account."""

    token_hash: str = Field(unique=True)
    expires_at: datetime | None = None
    project_id: str | None = optionally_belongs_to("project")
    role: str | None = None
    account_id: str | None = optionally_belongs_to("account")
    maker_id: str | None = refers_to("account")


class FailedSignIn(DatedRow, table=True):
    __tablename__ = "failed_sign_in"

    login_hash: str = Field(index=True)  # hashed, since people sometimes type their password here
    address: str = Field(index=True)
