"""Changing how many reviewers an item needs. No vote is touched, so changing it back restores every state."""

from collections import Counter

from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.db import lock_row, short_step
from benchside.db.tables import Account, Item, ItemState, Project, Recording
from benchside.projects import activity
from benchside.questions.findings import recheck
from benchside.questions.review import independence, votes
from benchside.recordings import service as recordings
from benchside.recordings.locks import lock_recording

MOST = 5


def change(db: Session, actor: Account, project: Project, number: int) -> Counter[ItemState]:
    """Count the items that came into each state. Each recording commits, and a repeat does what is left."""
    if not 1 <= number <= MOST:
        raise InputError(f"An item can need from 1 to {MOST} reviewers.")
    lock_row(db, Project, project.id)
    db.refresh(project)
    if number > project.reviewers_needed:
        independence.record_open_votes(db, project)
    project.reviewers_needed = number
    activity.log(db, actor, project.id, "set the reviewers that an item needs to", str(number))
    db.commit()
    moved: Counter[ItemState] = Counter()
    for recording in recordings.of_project(db, project.id):
        with short_step(db):
            moved.update(_recount(db, recording))
    return moved


def _recount(db: Session, recording: Recording) -> list[ItemState]:
    """An item with no vote, such as one that was imported as accepted, stays as it is."""
    lock_recording(db, recording)
    scope = col(Item.recording_id) == recording.id
    tallies = votes.tallies(db, scope, votes.needed_for(db, recording.id))
    before = dict(db.exec(select(Item.id, Item.state).where(scope)).all())
    after = {id_: tally.outcome for id_, tally in tallies.items() if tally.outcome != before[id_]}
    votes.store_states(db, after)
    if to_check := [id_ for id_, state in after.items() if ItemState.REJECTED in (state, before[id_])]:
        recheck(db, recording, to_check)
    return list(after.values())
