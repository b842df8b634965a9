from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from benchside.db.tables import Account, Role
from benchside.projects import activity, invitations, members
from benchside.questions.review.changes import as_logged
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject, server_owner
from benchside.web.guards import LOOPBACK
from benchside.web.pages import changed, render
from benchside.web.urls import url_for

router = APIRouter(prefix="/projects/{project_id}")
FormRole = Annotated[Role, Form()]


def _member(project: OwnerProject, account_id: str, db: Db) -> Account:
    return members.find(db, project.id, account_id)


Member = Annotated[Account, Depends(_member)]


@router.get("/people")
def people_page(request: Request, project: OwnerProject, db: Db) -> Response:
    return render(
        request,
        "people/people.html",
        project=project,
        members=members.of_project(db, project.id),
        invitations=invitations.unused(db, project.id),
        roles=list(Role),
    )


@router.post("/invitations")
def invite(project: OwnerProject, role: FormRole, request: Request, db: Db, me: Me) -> Response:
    token = invitations.for_project(db, me, project.id, role)
    return _render_link(
        request, token, f"It lets one person join as {role}, within {invitations.JOIN_LIFETIME.days} days."
    )


@router.delete("/invitations/{invitation_id}")
def cancel_invitation(project: OwnerProject, invitation_id: str, db: Db, me: Me) -> Response:
    invitations.cancel(db, me, project.id, invitation_id)
    return changed()


@router.put("/people/{account_id}")
def set_role(project: OwnerProject, member: Member, role: FormRole, db: Db, me: Me) -> Response:
    members.set_role(db, me, project.id, member, role)
    return changed()


@router.delete("/people/{account_id}")
def remove_member(project: OwnerProject, member: Member, db: Db, me: Me) -> Response:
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
    """Only the server's owner may, since the account may reach projects closed to this one's owners."""
    token = invitations.for_password_reset(db, me, project.id, member)
    return _render_link(request, token, f"It sets a new password for {member.name}, once, within a day.")


@router.get("/activity")
def activity_page(
    request: Request, project: OwnerProject, filters: Annotated[activity.ActivityFilter, Query()], db: Db
) -> Response:
    entries, has_older = activity.read(db, project.id, filters)
    return render(
        request,
        "people/activity.html",
        project=project,
        filters=filters,
        entries=entries,
        as_logged=as_logged,
        has_older=has_older,
        members=members.of_project(db, project.id),
        recordings=recordings.of_project(db, project.id),
    )


def _render_link(request: Request, token: str, effect: str) -> Response:
    link = str(request.base_url).rstrip("/") + url_for("welcome_page", token=token)
    response = render(
        request, "people/link.html", link=link, is_local=request.url.hostname in LOOPBACK, effect=effect
    )
    response.headers["HX-Trigger"] = "changed"
    return response
