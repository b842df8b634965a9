from datetime import datetime

from sqlmodel import Field

from benchside.tables import DatedRow, belongs_to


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


class Invitation(DatedRow, table=True):
    """A single-use link that makes an account."""

    token_hash: str = Field(unique=True)
