from datetime import datetime

from fastapi import APIRouter
from sqlmodel import Session

from benchside.api.access import Db, Me, MemberProject
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body, Reply
from benchside.db import tables
from benchside.projects import labels
from benchside.projects import service as projects
from benchside.web.access import server_owner

router = APIRouter(tags=["Projects"])


class NewProject(Body):
    name: str
    """A name that no other project on the server has."""


class Project(Reply):
    """A study: its recordings, its people and all that is made from them."""

    id: str
    """The project's id."""
    name: str
    """The project's name."""
    role: tables.Role
    """Your role in it."""
    labels: list[str]
    """The labels that a new span may have."""
    created_at: datetime
    """When it was made."""


@router.get("/projects")
def list_projects(db: Db, me: Me, paging: Paging) -> Page[Project]:
    """The projects that you are a member of, the oldest first."""
    return paging.of_list(projects.of_member(db, me), lambda project: _shown(db, me, project))


@router.post("/projects", status_code=201)
def create_project(body: NewProject, db: Db, me: Me) -> Project:
    """Only the server's owner can make a project."""
    server_owner(me)
    return _shown(db, me, projects.create(db, body.name, me))


@router.get("/projects/{project_id}")
def get_project(project: MemberProject, db: Db, me: Me) -> Project:
    """One project, with your role in it and its labels."""
    return _shown(db, me, project)


def _shown(db: Session, me: tables.Account, project: tables.Project) -> Project:
    names = [label.name for label in labels.scheme(db, project.id) if not label.archived]
    role = projects.role_of(db, project.id, me)
    return Project.model_validate(dict(project) | {"role": role, "labels": names})
