"""How far the screening of a recording's drafts has come."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.core.model_names import ModelName
from benchside.db.tables import IS_CURRENT, Item, ItemState, Recording, Revision, Screening, ScreeningTest
from benchside.questions import screening


@dataclass(frozen=True)
class ScreeningStatus:
    waiting: int  # for the given model; the other counts are of any model's results
    screened: int
    guessable: int
    doubtful: int


def of_recording(db: Session, recording: Recording, model: ModelName) -> ScreeningStatus:
    query = select(Item.id, Screening.test, Screening.failed).join(Revision, IS_CURRENT).join(Screening)
    results = db.exec(
        query.where(
            Item.recording_id == recording.id,
            Item.state == ItemState.DRAFT,
            col(Screening.test).in_([ScreeningTest.BLIND, ScreeningTest.VIDEO]),
        )
    ).all()
    failed_tests = [test for _, test, failed in set(results) if failed]
    return ScreeningStatus(
        waiting=len(screening.pending(db, recording, model)),
        screened=len({item_id for item_id, _, _ in results}),
        guessable=failed_tests.count(ScreeningTest.BLIND),
        doubtful=failed_tests.count(ScreeningTest.VIDEO),
    )
