"""Which of the items as they read now stay out of a release, an export or an evaluation, and why."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from benchside.core.wording import applicable
from benchside.db.tables import Item
from benchside.questions import excluded_items
from benchside.questions.service import usable_states
from benchside.releases import whole_sets
from benchside.releases.whole_sets import LeftOut


def left_out(db: Session, recording_ids: Collection[str], *, drafts: bool = False) -> LeftOut:
    """An item that would not go in anyway is not counted."""
    sets = whole_sets.left_out(db, recording_ids, drafts=drafts)
    if not (excluded := excluded_items.of_current(db, recording_ids)):
        return sets
    usable = col(Item.recording_id).in_(recording_ids), col(Item.state).in_(usable_states(drafts=drafts))
    ids = set(db.exec(select(Item.id).where(*usable))).intersection(excluded)
    messages = applicable(excluded_items.left_out_message(len(ids)), sets.message)
    return LeftOut(ids | sets.item_ids, " ".join(messages))


def written_earlier_note(db: Session, recording_ids: Collection[str]) -> str:
    """Say how many of the items that a release would take may have been written in view of a stretch."""
    if not (earlier := excluded_items.written_earlier(db, recording_ids)):
        return ""
    usable = col(Item.recording_id).in_(recording_ids), col(Item.state).in_(usable_states(drafts=False))
    ids = earlier.intersection(db.exec(select(Item.id).where(*usable)))
    return excluded_items.written_earlier_message(
        len(ids.difference(excluded_items.of_current(db, recording_ids)))
    )
