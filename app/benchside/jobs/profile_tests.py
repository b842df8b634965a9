"""The Test button of a model profile. Its job sends nothing of the project."""

from sqlmodel import Session

from benchside.core.model_names import ModelName, checked_model_name
from benchside.core.settings import get_settings
from benchside.db.tables import Account, Job, JobKind
from benchside.jobs import destinations
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity


class ProfileTestOptions(ModelJobOptions):
    kind = JobKind.PROFILE_TEST


def start(db: Session, actor: Account, project_id: str, name: str) -> None:
    model = ModelName.parse(f"profile:{checked_model_name(name)}")
    jobs.add(db, project_id, _title(model), ProfileTestOptions(model=str(model)))
    activity.log(db, actor, project_id, "tested the model profile", model.profile_name)


def latest(db: Session, project_id: str) -> dict[str, Job | None]:
    """Each profile's last test, by the profile's name. A test of another server says nothing of this one."""
    titles = {name: _title(ModelName.parse(f"profile:{name}")) for name in sorted(get_settings().profiles)}
    tests = {
        name: jobs.latest(db, project_id=project_id, kind=JobKind.PROFILE_TEST, title=title)
        for name, title in titles.items()
    }
    return {name: None if job and destinations.moved(job) else job for name, job in tests.items()}


def _title(model: ModelName) -> str:
    return f"Test {model.label}"
