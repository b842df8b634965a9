from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from benchside.db.tables import Account, Role
from benchside.projects import invitations, members
from benchside.web.access import Db, Me, OwnerProject, server_owner
from benchside.web.guards import LOOPBACK
from benchside.web.pages import changed, render

router = APIRouter(prefix="/projects/{project_id}")
ChosenRole = Annotated[Role, Form()]


def _member(project: OwnerProject, account_id: str, db: Db) -> Account:
    return members.find(db, project.id, account_id)


Member = Annotated[Account, Depends(_member)]


@router.get("/people")
def people_page(project: OwnerProject, db: Db) -> Response:
    return render(
        "people/people.html",
        project=project,
        members=members.of_project(db, project.id),
        unused=invitations.unused(db, project.id),
        roles=list(Role),
    )


@router.post("/invitations")
def invite(project: OwnerProject, role: ChosenRole, request: Request, db: Db, me: Me) -> Response:
    token = invitations.for_project(db, me, project.id, role)
    return _link(
        request, token, f"It lets one person join as {role}, within {invitations.JOIN_LIFETIME.days} days."
    )


@router.delete("/invitations/{invitation_id}")
def cancel_invitation(project: OwnerProject, invitation_id: str, db: Db, me: Me) -> Response:
    invitations.cancel(db, me, project.id, invitation_id)
    return changed()


@router.put("/people/{account_id}")
def set_role(project: OwnerProject, member: Member, role: ChosenRole, db: Db, me: Me) -> Response:
    members.set_role(db, me, project.id, member, role)
    return changed()


@router.delete("/people/{account_id}")
def remove(project: OwnerProject, member: Member, db: Db, me: Me) -> Response:
    members.remove(db, me, project.id, member)
    return changed()


@router.post("/people/{account_id}/reset")
def reset_password(
    project: OwnerProject,
    member: Member,
    _allowed: Annotated[None, Depends(server_owner)],
    request: Request,
    db: Db,
    me: Me,
) -> Response:
    """Not for a project's other owners, since the account may reach projects that are closed to them."""
    token = invitations.for_password_reset(db, me, project.id, member)
    return _link(request, token, f"It sets a new password for {member.name}, once, within a day.")


def _link(request: Request, token: str, effect: str) -> Response:
    link, is_local = f"{request.base_url}welcome/{token}", request.url.hostname in LOOPBACK
    response = render("people/link.html", link=link, is_local=is_local, effect=effect)
    response.headers["HX-Trigger"] = "changed"
    return response
