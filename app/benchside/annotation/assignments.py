"""One annotator works in the agreed layer. Several work apart, each in a layer of their own."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, and_, col, or_, select

from benchside.annotation.spans import layers
from benchside.core.errors import InputError, NotFoundError
from benchside.db import fetch, insert
from benchside.db.tables import Account, Assignment, Membership, Recording, Role, now
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.recordings.locks import lock_recording

STILL_A_MEMBER = and_(
    Membership.project_id == Recording.project_id, Membership.account_id == Assignment.account_id
)
_CURRENT = (
    select(Assignment)
    .join(Recording)
    .join(Membership, STILL_A_MEMBER)
    .where(col(Assignment.ended_at).is_(None))
)
_THEIRS = and_(
    Assignment.recording_id == bindparam("recording"), Assignment.account_id == bindparam("account")
)
_HELD, _EVER = _CURRENT.where(_THEIRS), select(Assignment).where(_THEIRS)


def assign(
    db: Session, actor: Account | None, project_id: str, recording_ids: Collection[str], account_id: str
) -> None:
    account = db.get(Account, account_id)
    if not account or not projects.role_of(db, project_id, account):
        raise InputError("Choose one of this project's people.")
    chosen = [each for each in recordings.of_project(db, project_id) if each.id in recording_ids]
    if not chosen:
        raise InputError("Tick the recordings to assign.")
    # Everyone who holds several recordings takes them in this order, so that none waits for ever.
    for recording in sorted(chosen, key=lambda each: each.id):
        _assign(db, recording, account.id)
    activity.log(db, actor, project_id, "assigned recordings to", account.name)


def _assign(db: Session, recording: Recording, account_id: str) -> None:
    lock_recording(db, recording)
    were_apart = has_separate_layers(db, recording)
    assignment = _ever(db, recording, account_id) or Assignment(
        recording_id=recording.id, account_id=account_id
    )
    assignment.ended_at = None
    insert(db, assignment)
    if has_separate_layers(db, recording):
        for each in [assignment] if were_apart else of_recording(db, recording):
            _start_layer(db, each)


def _start_layer(db: Session, assignment: Assignment) -> None:
    if layers.exist(db, assignment.recording_id, assignment.account_id):
        return
    holds_all = layers.start(db, assignment.recording_id, assignment.account_id)
    if not holds_all:
        assignment.done_at = None  # what they had finished was more than their layer holds


def unassign(db: Session, actor: Account, recording: Recording, account_id: str) -> None:
    """Their spans stay, in whichever layer they are."""
    lock_recording(db, recording)
    if not (assignment := _ever(db, recording, account_id)):
        raise NotFoundError(f"{recording.name} is not assigned to that person.")
    assignment.ended_at = assignment.ended_at or now()
    activity.log_on_recording(db, actor, recording, "unassigned", fetch(db, Account, account_id).name)


def set_done(db: Session, recording: Recording, account: Account, *, done: bool) -> None:
    assignment = current_assignment(db, recording, account)
    if not assignment:
        raise InputError(f"{recording.name} is not assigned to you.")
    assignment.done_at = (assignment.done_at or now()) if done else None
    action = "marked their labelling done" if done else "reopened their labelling"
    activity.log_on_recording(db, account, recording, action)


def of_recording(db: Session, recording: Recording) -> Sequence[Assignment]:
    return db.exec(_CURRENT.where(Assignment.recording_id == recording.id)).all()


def current_assignment(db: Session, recording: Recording, account: Account) -> Assignment | None:
    return db.exec(_HELD, params={"recording": recording.id, "account": account.id}).first()


def may_watch(db: Session, recording: Recording, account: Account) -> bool:
    """An interview is labelled beside the video of its experiment."""
    wanted = or_(Recording.id == recording.id, Recording.interview_of_id == recording.id)
    return db.exec(_CURRENT.where(Assignment.account_id == account.id, wanted)).first() is not None


def has_separate_layers(db: Session, recording: Recording) -> bool:
    """Once a layer holds anything, whoever is left stays in theirs, so that no work goes out of sight."""
    return len(of_recording(db, recording)) > 1 or layers.exist(db, recording.id)


def is_blind(db: Session, recording: Recording, account: Account) -> bool:
    """Whether they must see nothing of the agreed layer, nor of what was made from it."""
    return projects.role_of(db, recording.project_id, account) == Role.ANNOTATOR and has_separate_layers(
        db, recording
    )


def layer_of(db: Session, recording: Recording, account: Account) -> str | None:
    """The layer that their studio shows. An owner or a reviewer leaves their own by marking it done."""
    if not has_separate_layers(db, recording):
        return None
    assignment = current_assignment(db, recording, account)
    at_work = assignment is not None and assignment.done_at is None
    return account.id if at_work or is_blind(db, recording, account) else None


def layer_for_edit(db: Session, recording: Recording, account: Account, made_in: str | None) -> str | None:
    """An edit goes where it was made, unless its author's work there has since become their own layer."""
    if made_in is None:
        return account.id if is_blind(db, recording, account) else None
    if made_in != account.id or not _ever(db, recording, account.id):
        raise InputError("That layer is not yours.")
    return made_in


def _ever(db: Session, recording: Recording, account_id: str) -> Assignment | None:
    return db.exec(_EVER, params={"recording": recording.id, "account": account_id}).first()
