"""One annotator works in the agreed layer. Several work apart, each in a layer of their own."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, and_, or_, select

from benchside.annotation import stretches
from benchside.annotation.spans import layers
from benchside.annotation.suggestions import dismissals
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.times import Period
from benchside.db import fetch, insert
from benchside.db.tables import Account, Assignment, Membership, Recording, Role, now
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.recordings.locks import lock_recording

IS_MEMBER = and_(
    Membership.project_id == Recording.project_id, Membership.account_id == Assignment.account_id
)
_CURRENT = select(Assignment).filter_by(ended_at=None).join(Recording).join(Membership, IS_MEMBER)
_OF_PERSON = and_(
    Assignment.recording_id == bindparam("recording"), Assignment.account_id == bindparam("account")
)
_CURRENT_OF_PERSON, _ANY_OF_PERSON = _CURRENT.where(_OF_PERSON), select(Assignment).where(_OF_PERSON)


class Terms(NamedTuple):
    """A term that is None stays as it is. A new assignment is of the whole recording, with suggestions."""

    stretch: Period | None = None
    shows_suggestions: bool | None = None


def assign(
    db: Session,
    actor: Account | None,
    project_id: str,
    recording_ids: Collection[str],
    account_id: str,
    terms: Terms | None = None,
) -> None:
    account = db.get(Account, account_id)
    if not account or not projects.role_of(db, project_id, account):
        raise InputError("Choose one of this project's people.")
    chosen = [each for each in recordings.of_project(db, project_id) if each.id in recording_ids]
    if not chosen:
        raise InputError("Tick the recordings to assign.")
    # Recordings are always locked in order of id, which prevents deadlocks.
    for recording in sorted(chosen, key=lambda each: each.id):
        _assign(db, recording, account.id)
    if terms:
        _set_terms(db, chosen, account, terms)
    activity.log(db, actor, project_id, "assigned recordings to", account.name)


def _assign(db: Session, recording: Recording, account_id: str) -> None:
    lock_recording(db, recording)
    had_layers = has_separate_layers(db, recording)
    earlier = _any_assignment(db, recording, account_id)
    assignment = earlier or Assignment(recording_id=recording.id, account_id=account_id)
    assignment.ended_at = None
    insert(db, assignment)
    if has_separate_layers(db, recording):
        for each in [assignment] if had_layers else of_recording(db, recording):
            _start_layer(db, each)


def _start_layer(db: Session, assignment: Assignment) -> None:
    if layers.exist(db, assignment.recording_id, assignment.account_id):
        return
    copied_all = layers.start(db, assignment.recording_id, assignment.account_id)
    dismissals.copy_to_layer(db, assignment.recording_id, assignment.account_id)
    if not copied_all:
        assignment.done_at = None  # Their new layer lacks some of the spans that they had marked done.


def change_terms(db: Session, actor: Account, recording: Recording, account_id: str, terms: Terms) -> None:
    """No span is touched, so those that a narrower stretch leaves outside stay in their layer."""
    lock_recording(db, recording)
    account = db.get(Account, account_id)
    if not (account and current_assignment(db, recording, account)):
        raise NotFoundError(f"{recording.name} is not assigned to that person.")
    _set_terms(db, [recording], account, terms)
    activity.log_on_recording(db, actor, recording, "changed the assignment of", account.name)


def _set_terms(db: Session, chosen: Sequence[Recording], account: Account, terms: Terms) -> None:
    fitted = stretches.fitted(db, terms.stretch, chosen) if terms.stretch else {}
    for recording in chosen:
        assignment = db.exec(_ANY_OF_PERSON, params={"recording": recording.id, "account": account.id}).one()
        if terms.stretch:
            _set_stretch(assignment, fitted[recording.id])
        if terms.shows_suggestions is not None:
            assignment.shows_suggestions = terms.shows_suggestions


def _set_stretch(assignment: Assignment, stretch: Period | None) -> None:
    if not stretches.covers(assignment.stretch, stretch):
        assignment.done_at = None  # Time that they have not yet labelled would pass for disagreement.
    assignment.start, assignment.end = stretch or (None, None)


def unassign(db: Session, actor: Account, recording: Recording, account_id: str) -> None:
    """The annotator's spans stay, in whichever layer they are."""
    lock_recording(db, recording)
    if not (assignment := _any_assignment(db, recording, account_id)):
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


def refuse_if_done(db: Session, recording: Recording, account: Account, layer: str | None) -> None:
    """Finished labelling is measured and adjudicated, so its spans change only once it is reopened."""
    assignment = _any_assignment(db, recording, account.id)
    if not (assignment and assignment.done_at):
        return
    if layer or projects.role_of(db, recording.project_id, account) == Role.ANNOTATOR:
        raise ConflictError("You marked this recording done. Reopen it on My work to change its spans.")


def of_recording(db: Session, recording: Recording) -> Sequence[Assignment]:
    return db.exec(_CURRENT.where(Assignment.recording_id == recording.id)).all()


def recordings_of(db: Session, project_id: str, account: Account) -> list[Recording]:
    assigned = {each.recording_id for each in db.exec(_CURRENT.where(Assignment.account_id == account.id))}
    return [each for each in recordings.of_project(db, project_id) if each.id in assigned]


def current_assignment(db: Session, recording: Recording, account: Account) -> Assignment | None:
    return db.exec(_CURRENT_OF_PERSON, params={"recording": recording.id, "account": account.id}).first()


def binding_assignment(db: Session, recording: Recording, account: Account) -> Assignment | None:
    """An owner or a reviewer is free of its terms once they have marked it done."""
    assignment = current_assignment(db, recording, account)
    if assignment and assignment.done_at:
        return assignment if projects.role_of(db, recording.project_id, account) == Role.ANNOTATOR else None
    return assignment


def stretch_of(db: Session, recording: Recording, account: Account) -> Period | None:
    """The stretch that they are to keep to, if it is not the whole recording."""
    assignment = binding_assignment(db, recording, account)
    return assignment.stretch if assignment else None


def may_watch(db: Session, recording: Recording, account: Account) -> bool:
    """Whether they are assigned to it, or to an interview about it, which is labelled beside its video."""
    is_related = or_(Recording.id == recording.id, Recording.interview_of_id == recording.id)
    return db.exec(_CURRENT.where(Assignment.account_id == account.id, is_related)).first() is not None


def has_separate_layers(db: Session, recording: Recording) -> bool:
    """Layers stay separate once one holds a span, even if one annotator is left, so no work is hidden."""
    return len(of_recording(db, recording)) > 1 or layers.exist(db, recording.id)


def is_blind(db: Session, recording: Recording, account: Account) -> bool:
    """Whether they must see nothing of the agreed layer, nor of what was made from it."""
    role = projects.role_of(db, recording.project_id, account)
    return role == Role.ANNOTATOR and has_separate_layers(db, recording)


def layer_of(db: Session, recording: Recording, account: Account) -> str | None:
    """The layer that their studio shows. An owner or a reviewer leaves their own by marking it done."""
    if not has_separate_layers(db, recording):
        return None
    assignment = current_assignment(db, recording, account)
    is_working = assignment is not None and assignment.done_at is None
    return account.id if is_working or is_blind(db, recording, account) else None


def layers_of(db: Session, project_id: str, account: Account) -> dict[str, str | None]:
    """What `layer_of` gives for each recording that is assigned to them, without a query for each."""
    current = db.exec(_CURRENT.where(Recording.project_id == project_id)).all()
    own = [each for each in current if each.account_id == account.id]
    shared = {each.recording_id for each in current if each.account_id != account.id}
    separate = shared | layers.among(db, [each.recording_id for each in own])
    is_annotator = projects.role_of(db, project_id, account) == Role.ANNOTATOR
    apart = separate & {each.recording_id for each in own if is_annotator or each.done_at is None}
    return {each.recording_id: account.id if each.recording_id in apart else None for each in own}


def layer_for_edit(db: Session, recording: Recording, account: Account, layer: str | None) -> str | None:
    """An edit goes where it was made, unless its author's work there has since become their own layer."""
    if layer is None:
        return account.id if is_blind(db, recording, account) else None
    if layer != account.id or not _any_assignment(db, recording, account.id):
        raise InputError("That layer is not yours.")
    return layer


def _any_assignment(db: Session, recording: Recording, account_id: str) -> Assignment | None:
    return db.exec(_ANY_OF_PERSON, params={"recording": recording.id, "account": account_id}).first()
