"""Projects' members. The server's owner always owns every project, so none is left without an owner."""

from sqlmodel import Session, col, delete, select, update

from benchside.core.errors import InputError, NotFoundError
from benchside.db.tables import Account, Assignment, Invitation, Membership, Recording, Role, now
from benchside.projects import accounts, activity, api_tokens
from benchside.projects import service as projects


def of_project(db: Session, project_id: str) -> list[tuple[Account, Role]]:
    query = select(Account, Membership.role).join(Membership).where(Membership.project_id == project_id)
    return [(account, Role(role)) for account, role in db.exec(query.order_by(col(Account.login)))]


def find(db: Session, project_id: str, account_id: str) -> Account:
    account = db.get(Account, account_id)
    if not account or not projects.role_of(db, project_id, account):
        raise NotFoundError("That person is not in this project.")
    return account


def add(db: Session, project_id: str, account: Account, role: Role) -> None:
    if projects.role_of(db, project_id, account):
        raise InputError(f"{account.name} is in this project already.")
    db.add(Membership(project_id=project_id, account_id=account.id, role=role))
    activity.log(db, account, project_id, "joined as", role)


def set_role(db: Session, actor: Account, project_id: str, account: Account, role: Role) -> None:
    _end_membership(db, project_id, account)
    db.add(Membership(project_id=project_id, account_id=account.id, role=role))
    activity.log(db, actor, project_id, "changed the role of", f"{account.name} to {role}")


def remove(db: Session, actor: Account | None, project_id: str, account: Account) -> None:
    """Their account stays, so that their work keeps its author."""
    _end_membership(db, project_id, account)
    recordings = select(Recording.id).where(Recording.project_id == project_id)
    assigned = update(Assignment).where(col(Assignment.recording_id).in_(recordings))
    db.exec(assigned.filter_by(account_id=account.id, ended_at=None).values(ended_at=now()))
    accounts.sign_out_everywhere(db, account)
    # While they have another project their tokens go on working there, and only there.
    if not projects.of_member(db, account):
        api_tokens.revoke_all(db, account)
    activity.log(db, actor, project_id, "removed", account.name)


def _end_membership(db: Session, project_id: str, account: Account) -> None:
    if account.is_owner:
        raise InputError(f"{account.name} owns this server, and so stays an owner of every project.")
    db.exec(delete(Membership).filter_by(project_id=project_id, account_id=account.id))
    # Their unused invitations go too, since they could use one to rejoin with their old role.
    db.exec(delete(Invitation).filter_by(project_id=project_id, maker_id=account.id))
