"""The server's owner is an owner of every project for good, so none is ever left without one."""

from sqlmodel import Session, col, delete, select

from benchside.accounts import service as accounts
from benchside.accounts.models import Account, Invitation
from benchside.activity import log
from benchside.assignments import service as assignments
from benchside.errors import InputError, NotFoundError
from benchside.projects import service as projects
from benchside.projects.models import Membership, Role


def of(db: Session, project_id: str) -> list[tuple[Account, Role]]:
    query = select(Account, Membership.role).join(Membership).where(Membership.project_id == project_id)
    return [(account, Role(role)) for account, role in db.exec(query.order_by(col(Account.login)))]


def find(db: Session, project_id: str, account_id: str) -> Account:
    account = db.get(Account, account_id)
    if not account or not projects.role_of(db, project_id, account):
        raise NotFoundError("That person is not in this project.")
    return account


def admit(db: Session, project_id: str, account: Account, role: Role) -> None:
    if projects.role_of(db, project_id, account):
        raise InputError(f"{account.name} is in this project already.")
    db.add(Membership(project_id=project_id, account_id=account.id, role=role))
    log.note(db, project_id, account, "joined as", role)


def set_role(db: Session, project_id: str, account: Account, role: Role) -> None:
    _give_up(db, project_id, account)
    db.add(Membership(project_id=project_id, account_id=account.id, role=role))


def remove(db: Session, project_id: str, account: Account) -> None:
    """Their account stays, so that their work keeps its author."""
    _give_up(db, project_id, account)
    assignments.unassign_all(db, project_id, account)
    accounts.shut_out(db, account)


def _give_up(db: Session, project_id: str, account: Account) -> None:
    if account.is_owner:
        raise InputError(f"{account.name} owns this server, and so stays an owner of every project.")
    db.exec(delete(Membership).filter_by(project_id=project_id, account_id=account.id))
    # Or they could let themselves back in.
    db.exec(delete(Invitation).filter_by(project_id=project_id, maker_id=account.id))
