"""What screening has done to some items."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, select

from benchside.core.grouping import grouped
from benchside.db.tables import Item, Recording, Revision, Screening, ScreeningTest
from benchside.questions.screening import WHY_REWRITTEN


@dataclass(frozen=True)
class ScreeningSummary:
    """Each figure counts items."""

    by_model: dict[str, int]
    screened: int  # in any of their wordings
    rewritten: int  # by screening itself, after it guessed them
    guessable: int
    doubtful: int
    changed: int  # since they were screened, so that no result applies


def summarise(db: Session, project_id: str, revisions: Mapping[str, str]) -> ScreeningSummary | None:
    """`revisions` maps the id of each audited revision to its item's."""
    following = aliased(Revision)
    is_rewrite = and_(
        following.item_id == Revision.item_id,
        following.number == Revision.number + 1,
        col(following.author_id).is_(None),
        col(following.reason).endswith(WHY_REWRITTEN),
    )
    query = (
        select(Screening, Revision.item_id, following.id)
        .select_from(Screening)
        .join(Revision, col(Screening.revision_id) == Revision.id)
        .join(Item, col(Revision.item_id) == Item.id)
        .join(Recording)
        .outerjoin(following, is_rewrite)
        .where(Recording.project_id == project_id)
        .where(col(Screening.test).in_([ScreeningTest.BLIND, ScreeningTest.VIDEO]))
    )
    item_ids = set(revisions.values())
    if not (rows := [row for row in db.exec(query) if row[1] in item_ids]):
        return None
    current = [result for result, _, _ in rows if result.revision_id in revisions]
    guessed = (row for row in rows if row[0].test == ScreeningTest.BLIND and row[0].failed)

    def failing(test: ScreeningTest) -> int:
        return len({each.revision_id for each in current if each.test == test and each.failed})

    screened, by_model = {item_id for _, item_id, _ in rows}, grouped(rows, lambda row: row[0].model)
    return ScreeningSummary(
        by_model={model: len({item_id for _, item_id, _ in by_model[model]}) for model in sorted(by_model)},
        screened=len(screened),
        rewritten=len({item_id for _, item_id, rewrite in guessed if rewrite}),
        guessable=failing(ScreeningTest.BLIND),
        doubtful=failing(ScreeningTest.VIDEO),
        changed=len(screened) - len({each.revision_id for each in current}),
    )
