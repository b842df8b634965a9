import re
from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName, requested_model
from benchside.core.text import normalise
from benchside.core.wording import optional_text, required_text
from benchside.db import insert
from benchside.db.tables import Account, DistractorMode, JobKind, Membership, Project, Role
from benchside.projects import activity
from benchside.projects.bins import IS_IN_USE
from benchside.projects.labels import add_standard_scheme

FIRST_PROJECT = "default"
MAX_VOCABULARY = 4000
_FLASH, _PRO = "gemini:gemini-3.8-flash", "gemini:gemini-3.1-pro-preview"
GEMINI_MODELS = {
    "suggest": _FLASH,
    "scenes": _FLASH,
    "states": _FLASH,
    "timeline": _PRO,
    "questions": _PRO,
    "screen": _FLASH,
    "evaluate": _PRO,
    "judge": _FLASH,
}

_ROLE = (
    select(Membership.role)
    .join(Project)
    .where(
        Membership.project_id == bindparam("project"),
        Membership.account_id == bindparam("account"),
        IS_IN_USE,
    )
)


def named(db: Session, name: str) -> Project | None:
    return db.exec(select(Project).where(Project.name == _tidy_name(name))).first()


def create(db: Session, name: str, owner: Account | None = None) -> Project:
    """Without an `owner`, as on the command line, the project goes to the server's owner."""
    project = insert(db, Project(name=_unused_name(db, name)))
    add_standard_scheme(db, project.id)
    if owner := owner or db.exec(select(Account).where(Account.is_owner)).first():
        db.add(Membership(project_id=project.id, account_id=owner.id, role=Role.OWNER))
    return project


def rename(db: Session, actor: Account, project: Project, name: str) -> None:
    if _tidy_name(name) != project.name:
        project.name = _unused_name(db, name)
    activity.log(db, actor, project.id, "renamed the project")


def get_or_create(db: Session, name: str) -> Project:
    return named(db, name) or create(db, name)


def add_owner_to_all(db: Session, owner: Account) -> None:
    """Give the server's new owner what the command line has made, and a project to start in."""
    for project in db.exec(select(Project).where(IS_IN_USE)).all():
        db.add(Membership(project_id=project.id, account_id=owner.id, role=Role.OWNER))
    get_or_create(db, FIRST_PROJECT)


def of_member(db: Session, account: Account) -> Sequence[Project]:
    query = select(Project).join(Membership).where(Membership.account_id == account.id, IS_IN_USE)
    return db.exec(query.order_by(col(Project.created_at))).all()


def role_of(db: Session, project_id: str, account: Account) -> Role | None:
    role = db.exec(_ROLE, params={"project": project_id, "account": account.id}).first()
    return Role(role) if role else None


def model_for(project: Project, step: str) -> ModelName:
    if step == JobKind.SCREEN and step not in project.models:
        step = JobKind.QUESTIONS
    return ModelName.parse(project.models.get(step, "builtin"))


def choose_model(db: Session, actor: Account, project: Project, step: str, name: str) -> None:
    remember_model(project, step, name)
    activity.log(db, actor, project.id, "chose the model for", f"{step}: {model_for(project, step)}")


def screen_with_writer(db: Session, actor: Account, project: Project) -> None:
    """Let screening follow the model that writes the questions."""
    project.models = {step: name for step, name in project.models.items() if step != JobKind.SCREEN}
    activity.log(db, actor, project.id, "chose the model for", "screen: the same as for questions")


def choose_gemini(db: Session, actor: Account, project: Project) -> None:
    for step, name in GEMINI_MODELS.items():
        remember_model(project, step, name)
    activity.log(db, actor, project.id, "chose Gemini for every step")


def remember_model(project: Project, step: str, name: str) -> None:
    model = requested_model(name)
    model.require_defined()
    # A profile and the default built-in model are stored without an id, so that they follow the server.
    if model.profile_name:
        name = f"profile:{model.profile_name}"
    else:
        name = "builtin" if model == ModelName.parse("builtin") else str(model)
    project.models = project.models | {step: name}


def set_field(db: Session, actor: Account, project: Project, field: str) -> None:
    project.field = required_text(field, "The field of work", 200)
    activity.log(db, actor, project.id, "described the field of work")


def set_distractors(db: Session, actor: Account, project: Project, mode: DistractorMode) -> None:
    project.distractors = mode
    activity.log(db, actor, project.id, "set the distractors of Why questions to", mode)


def set_vocabulary(db: Session, actor: Account, project: Project, terms: str) -> None:
    vocabulary = ", ".join(term for part in re.split("[,;\n]", terms) if (term := normalise(part)))
    project.vocabulary = optional_text(vocabulary, "The vocabulary", MAX_VOCABULARY)
    activity.log(db, actor, project.id, "changed the vocabulary")


def _unused_name(db: Session, name: str) -> str:
    if named(db, name):
        raise InputError(f"There is already a project called “{name}”.")
    return _tidy_name(name)


def _tidy_name(name: str) -> str:
    return required_text(name, "A project's name")
