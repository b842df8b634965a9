"""Goal documents, as people write and upload them."""

from itertools import count
from pathlib import PurePosixPath

from sqlmodel import Session

from benchside.annotation.spans import service as spans
from benchside.core.errors import InputError
from benchside.core.versions import require_version, version_of
from benchside.core.wording import MAX_NAME
from benchside.db.tables import Account, Recording
from benchside.formats.goal_documents import MAX_CHARACTERS, GoalFile
from benchside.projects import activity
from benchside.recordings import exclusions
from benchside.recordings.locks import lock_recording
from benchside.recordings.service import goal_document, goal_documents, set_goal_document, tidy_name


def goal_texts(db: Session, recording: Recording) -> list[str]:
    """The recording's goal documents, else its GOAL spans as one text."""
    documents = [document.text for document in goal_documents(db, recording.id)]
    if documents:
        return documents
    goals = exclusions.withheld(db, recording.id).spans(spans.labelled(db, recording, "GOAL"))
    return [" ".join(span.quote for span in goals)]


def write(db: Session, actor: Account, recording: Recording, name: str, text: str, based_on: str) -> str:
    """Save a document and return its new version. If it was removed meanwhile, it is created again."""
    lock_recording(db, recording)
    if not (document := goal_document(db, recording.id, name)):
        document = goal_document(db, recording.id, name := tidy_name(name))
    text = _checked_text(text.replace("\r\n", "\n"), name)
    if document and document.text != text:
        require_version(based_on, document.text, name)
    set_goal_document(db, recording.id, name, text)
    activity.log_on_recording(db, actor, recording, "edited a goal document")
    return version_of(text)


def add_file(db: Session, actor: Account, recording: Recording, goal: GoalFile) -> None:
    """A file whose name is taken gets a numbered name, and so never replaces a document."""
    text = _checked_text(goal.text, goal.name)
    lock_recording(db, recording)
    if text not in (document.text for document in goal_documents(db, recording.id)):
        set_goal_document(db, recording.id, free_name(db, recording, goal.name), text)
    activity.log_on_recording(db, actor, recording, "added a goal document")


def remove(db: Session, actor: Account, recording: Recording, name: str) -> None:
    if document := goal_document(db, recording.id, name):
        db.delete(document)
    activity.log_on_recording(db, actor, recording, "removed a goal document")


def free_name(db: Session, recording: Recording, file_name: str) -> str:
    path = PurePosixPath(tidy_name(file_name[-(MAX_NAME - 10) :]))
    names = (f"{path.stem}-{number}{path.suffix}" if number > 1 else path.name for number in count(1))
    return next(name for name in names if not goal_document(db, recording.id, name))


def _checked_text(text: str, name: str) -> str:
    text = text.replace("\0", "")
    if not text.strip():
        raise InputError(f"{name} is empty. Give it some text, or remove it.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, but the limit is {MAX_CHARACTERS:,}. Shorten it."
        )
    return text
