"""Changing one of the method's numbers for a project."""

from pydantic import ValidationError
from sqlmodel import Session

from benchside.core.errors import InputError, NotFoundError
from benchside.db import short_step
from benchside.db.tables import Account, Project, Recording
from benchside.projects import activity
from benchside.prompts.protocol import MethodProtocol
from benchside.questions import findings
from benchside.recordings import service as recordings
from benchside.recordings.locks import lock_recording

CHECKED_NUMBERS = ("option_seconds", "gap_seconds")


def change(db: Session, actor: Account, project: Project, name: str, text: str) -> None:
    """An empty value restores the default. The checks run again if they depend on the number."""
    if name not in MethodProtocol.model_fields:
        raise NotFoundError("The protocol has no such number.")
    others = {key: value for key, value in project.protocol.items() if key != name}
    try:
        protocol = MethodProtocol.model_validate(others | ({name: text.strip()} if text.strip() else {}))
    except ValidationError as error:
        limits = MethodProtocol.model_json_schema()["properties"][name]
        if limits["type"] == "boolean":
            raise InputError(f"{limits['title']}: give true or false.") from error
        kind = "a whole number" if limits["type"] == "integer" else "a number"
        raise InputError(
            f"{limits['title']}: give {kind} from {limits['minimum']} to {limits['maximum']:,}."
        ) from error
    project.protocol = protocol.model_dump(exclude_defaults=True)
    activity.log(db, actor, project.id, "changed the protocol’s", name)
    if name in CHECKED_NUMBERS:
        _recheck(db, project)


def _recheck(db: Session, project: Project) -> None:
    """Commit the change, and then each recording's findings by themselves."""
    db.commit()
    for recording_id in [each.id for each in recordings.of_project(db, project.id)]:
        with short_step(db):
            if recording := db.get(Recording, recording_id, populate_existing=True):
                lock_recording(db, recording)
                findings.recheck(db, recording)
