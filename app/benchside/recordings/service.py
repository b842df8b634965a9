import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.core.errors import InputError, NotFoundError
from benchside.core.text import name_order, normalise
from benchside.core.wording import required_text
from benchside.db import fetch, insert
from benchside.db.tables import GoalDocument, Project, Recording
from benchside.projects import service as projects
from benchside.projects.bins import IS_IN_USE


def tidy_name(name: str, what: str = "A recording's name") -> str:
    """The name also names what is exported, so it must suit every file system."""
    return required_text(re.sub(r'[/\\:*?"<>|]', "_", normalise(name)).strip(". "), what)


def of_project(db: Session, project_id: str) -> Sequence[Recording]:
    return in_name_order(db.exec(select(Recording).where(Recording.project_id == project_id)))


def in_name_order(recordings: Iterable[Recording]) -> list[Recording]:
    return sorted(recordings, key=lambda each: (name_order(each.name), each.name))


def named(db: Session, project_id: str, name: str) -> Recording | None:
    query = select(Recording).where(Recording.project_id == project_id, Recording.name == tidy_name(name))
    return db.exec(query).first()


def get_or_create(db: Session, project_id: str, name: str) -> Recording:
    return named(db, project_id, name) or insert(db, Recording(project_id=project_id, name=tidy_name(name)))


@dataclass(frozen=True)
class Selection:
    project: Project
    recordings: Sequence[Recording]


def select_named(db: Session, name: str, project_name: str | None) -> Selection:
    """What a name on the command line stands for: a recording, else all of a project's recordings."""
    query = select(Recording).join(Project).where(Recording.name == tidy_name(name), IS_IN_USE)
    if project_name:
        query = query.where(Project.name == normalise(project_name))
    matches = db.exec(query).all()
    if len(matches) > 1:
        raise InputError(f"Several projects have a recording called “{name}”. Name one with --project.")
    if matches:
        return Selection(fetch(db, Project, matches[0].project_id), matches)
    if project := projects.named(db, name):
        return Selection(project, of_project(db, project.id))
    where = f" in project “{project_name}”" if project_name else " or project"
    raise NotFoundError(f"There is no recording{where} called “{name}”. Add one with `benchside import`.")


def goal_documents(db: Session, recording_id: str) -> Sequence[GoalDocument]:
    query = select(GoalDocument).where(GoalDocument.recording_id == recording_id)
    return db.exec(query.order_by(col(GoalDocument.name))).all()


def goal_document(db: Session, recording_id: str, name: str) -> GoalDocument | None:
    return next((document for document in goal_documents(db, recording_id) if document.name == name), None)


def set_goal_document(db: Session, recording_id: str, name: str, text: str) -> bool:
    """Return whether anything changed."""
    document = goal_document(db, recording_id, name)
    if document and document.text == text:
        return False
    document = document or GoalDocument(recording_id=recording_id, name=name, text=text)
    document.text = text
    db.add(document)
    return True
