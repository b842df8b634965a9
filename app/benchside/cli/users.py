from typing import Annotated

import typer
from sqlmodel import Session
from typer import Argument, Option

from benchside.core.errors import InputError, NotFoundError
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Account, Project, Role
from benchside.projects import accounts, api_tokens, members
from benchside.projects import service as projects

users = typer.Typer(
    help="List, add and remove people, set passwords and make API tokens.", no_args_is_help=True
)
Name = Annotated[str, Argument(help="The name that they sign in with.")]


@users.command("list")
def list_() -> None:
    """Print each person with their projects and roles."""
    open_home()
    with transaction() as db:
        for account in accounts.list_all(db):
            roles = [
                f"{projects.role_of(db, each.id, account)} of {each.name}"
                for each in projects.of_member(db, account)
            ]
            name = account.name + (" (owns the server)" if account.is_owner else "")
            print(f"{name}: {', '.join(roles) or 'no project'}")


@users.command()
def add(
    name: Name,
    project: Annotated[str, Option(help="The project to join.")] = projects.FIRST_PROJECT,
    role: Annotated[Role, Option(case_sensitive=False, help="Their role in it.")] = Role.ANNOTATOR,
) -> None:
    """Add a person to a project. A new person's password is asked for."""
    open_home()
    with transaction() as db:
        if not accounts.has_owner(db):
            raise InputError("Make the owner's account first, with the link that `benchside serve` prints.")
        joined = _project(db, project)
        account = accounts.named(db, name) or accounts.create_account(db, name, _ask_password())
        members.add(db, joined.id, account, role)
    print(f"{account.name} is now {role} of {joined.name}.")


@users.command()
def password(name: Name) -> None:
    """Ask for a person's new password, sign them out everywhere and revoke their tokens."""
    open_home()
    with transaction() as db:
        accounts.set_password(db, account := _account(db, name), _ask_password())
    print(f"{account.name} has a new password.")


@users.command()
def token(name: Name) -> None:
    """Print a new API token for a person, and nothing else. They can revoke it on their account page."""
    open_home()
    with transaction() as db:
        made = api_tokens.create(db, _account(db, name), "From the command line")
    print(made)


@users.command()
def remove(
    name: Name, project: Annotated[str | None, Option(help="By default, every project.")] = None
) -> None:
    """Take a person out, and end their sign-ins. Their work is kept."""
    open_home()
    with transaction() as db:
        account = _account(db, name)
        left = [_project(db, project)] if project else projects.of_member(db, account)
        for each in left:
            members.remove(db, None, each.id, members.find(db, each.id, account.id))
    print(f"{account.name} has left {', '.join(each.name for each in left) or 'every project'}.")


def _ask_password() -> str:
    """Never a flag, which other users of the machine could read."""
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _account(db: Session, name: str) -> Account:
    if account := accounts.named(db, name):
        return account
    raise NotFoundError(f"Nobody is called “{name}”. `benchside user list` shows who is.")


def _project(db: Session, name: str) -> Project:
    if project := projects.named(db, name):
        return project
    raise NotFoundError(f"There is no project called “{name}”.")
