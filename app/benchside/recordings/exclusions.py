"""The stretches of a recording that are kept out of every request, question and export."""

from sqlmodel import Session, select

from benchside.core.times import Period, merged
from benchside.db.tables import Exclusion


def periods(db: Session, recording_id: str) -> list[Period]:
    """The excluded stretches in order, with those that overlap or meet joined."""
    query = select(Exclusion.start, Exclusion.end).where(Exclusion.recording_id == recording_id)
    return merged(Period(*each) for each in db.exec(query))
