from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import Session, col, insert, select

from benchside.db.tables import Account, Activity, Item, Recording, new_id, now

PAGE_SIZE = 100
_INSERT = insert(Activity)


class ActivityFilter(BaseModel):
    person: str = ""
    recording: str = ""
    page: int = Field(1, ge=1, le=10**6)


class ActivityEntry(NamedTuple):
    activity: Activity
    person: str | None
    recording: str | None


def log(
    db: Session,
    actor: Account | None,
    project_id: str,
    action: str,
    subject: str = "",
    *,
    recording_id: str | None = None,
    item_id: str | None = None,
) -> None:
    """Log a change in the transaction that makes it. The command line has no `actor`.

    Neither `action` nor `subject` may hold a secret, a recording's name, or words of a transcript or an item.
    """
    target = {"project_id": project_id, "recording_id": recording_id, "item_id": item_id}
    event = {"account_id": actor and actor.id, "deed": action, "subject": subject}
    db.flush()
    db.connection().execute(_INSERT, {"id": new_id(), "created_at": now(), **target, **event})


def log_on_recording(
    db: Session, actor: Account | None, recording: Recording, action: str, subject: str = ""
) -> None:
    log(db, actor, recording.project_id, action, subject, recording_id=recording.id)


def log_on_item(db: Session, actor: Account, item: Item, action: str, subject: str = "") -> None:
    project_id = db.get_one(Recording, item.recording_id).project_id
    log(db, actor, project_id, action, subject, recording_id=item.recording_id, item_id=item.id)


def read(db: Session, project_id: str, filters: ActivityFilter) -> tuple[Sequence[ActivityEntry], bool]:
    """A page of entries, the latest first, and whether there are older ones."""
    query = (
        select(Activity, Account.name, Recording.name)
        .outerjoin(Account, col(Account.id) == Activity.account_id)
        .outerjoin(
            Recording,
            (col(Recording.id) == Activity.recording_id) & (col(Recording.project_id) == project_id),
        )
        .where(Activity.project_id == project_id)
    )
    if filters.person:
        query = query.where(Activity.account_id == filters.person)
    if filters.recording:
        query = query.where(Activity.recording_id == filters.recording)
    query = query.order_by(col(Activity.created_at).desc()).offset((filters.page - 1) * PAGE_SIZE)
    entries = [ActivityEntry(*row) for row in db.exec(query.limit(PAGE_SIZE + 1))]
    return entries[:PAGE_SIZE], len(entries) > PAGE_SIZE
