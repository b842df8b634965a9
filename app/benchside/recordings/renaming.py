from sqlmodel import Session, select

from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import ConflictError, InputError
from benchside.db.tables import Account, Item, Recording
from benchside.projects import activity
from benchside.recordings.locks import lock_recording
from benchside.recordings.service import named, tidy_name


def rename(db: Session, actor: Account, recording: Recording, name: str) -> None:
    """Releases keep the name that it had when they were frozen."""
    lock_recording(db, recording)
    if (name := tidy_name(name)) == recording.name:
        return
    if db.exec(select(Item.id).where(Item.recording_id == recording.id, Item.task != CHOICE_TASK)).first():
        raise InputError("A published benchmark finds its videos by name, so this one keeps its own.")
    if named(db, recording.project_id, name):
        raise ConflictError(f"There is already a recording called “{name}”.")
    recording.former_names, recording.name = [each for each in recording.names if each != name], name
    activity.log_on_recording(db, actor, recording, "renamed a recording")
