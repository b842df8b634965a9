"""Which contrast sets stay out of a release or an export, and why."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.analysis.contrast import broken_sets
from benchside.core.grouping import grouped
from benchside.core.wording import counted
from benchside.db.tables import IS_CURRENT, Item, ItemState, Recording, Revision
from benchside.questions import findings, staleness
from benchside.questions.service import usable_states

_CAUSES = {ItemState.DRAFT: "an item that is not accepted", ItemState.REJECTED: "a rejected item"}


class LeftOut(NamedTuple):
    item_ids: set[str]
    message: str  # empty if no set stays out


def left_out(db: Session, recording_ids: Collection[str], *, drafts: bool = False) -> LeftOut:
    """A set none of whose items would go in anyway is not counted."""
    states, in_a_set = usable_states(drafts=drafts), col(Revision.contrast_set).is_not(None)
    members = findings.load_questions(db, recording_ids, states, in_a_set)
    if not members:
        return LeftOut(set(), "")
    in_scope = col(Item.recording_id).in_(recording_ids)
    stale, broken = staleness.among(db, in_scope), broken_sets(members)
    query = select(Item.recording_id, Revision.contrast_set, Item.state).join(Revision, IS_CURRENT)
    unusable = db.exec(query.where(in_scope, in_a_set, col(Item.state).not_in(states)))
    missing = {(recording_id, set_id): _CAUSES[ItemState(state)] for recording_id, set_id, state in unusable}
    with_recording = select(Item.id).join(Revision, IS_CURRENT).join(Recording).where(in_scope, in_a_set)
    withheld = set(db.exec(with_recording.where(col(Revision.window_end) <= Recording.intro_seconds)))
    item_ids, causes = set(), Counter[str]()
    for key, its_members in grouped(members, lambda each: (each.recording, each.contrast_set)).items():
        ids = {each.id for each in its_members}
        if ids & broken:
            causes[missing.get(key, "an option without its own clip")] += 1
        elif any(id_ in stale for id_ in ids):
            causes["a stale item"] += 1
        elif ids & withheld:
            causes["a clip inside the withheld intro"] += 1
        else:
            continue
        item_ids |= ids
    return LeftOut(item_ids, _message(causes) if causes else "")


def _message(causes: Counter[str]) -> str:
    listed = ", ".join(f"{counted(count, 'set')} with {cause}" for cause, count in sorted(causes.items()))
    return f"A contrast set goes in whole or not at all, which leaves out {listed}."
