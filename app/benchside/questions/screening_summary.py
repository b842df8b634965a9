"""What screening has done to some items."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import sqlalchemy
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, exists

from benchside.db.id_lists import id_list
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
    guessed, doubted = (
        and_(Screening.test == test, col(Screening.failed))
        for test in (ScreeningTest.BLIND, ScreeningTest.VIDEO)
    )
    query = (
        sqlalchemy.select(
            col(Screening.model),
            id_list(Item.id).label("item_ids"),
            id_list(Item.id, guessed, exists().where(is_rewrite)).label("rewritten"),
            id_list(Revision.id).label("revision_ids"),
            id_list(Revision.id, guessed).label("guessed"),
            id_list(Revision.id, doubted).label("doubted"),
        )
        .select_from(Screening)
        .join(Revision, col(Screening.revision_id) == Revision.id)
        .join(Item, col(Revision.item_id) == Item.id)
        .join(Recording)
        .where(col(Recording.project_id) == project_id)
        .where(col(Screening.test).in_([ScreeningTest.BLIND, ScreeningTest.VIDEO]))
        .group_by(col(Screening.model))
    )
    rows, item_ids = db.connection().execute(query).all(), set(revisions.values())
    by_model = {row.model: own for row in rows if (own := item_ids.intersection(row.item_ids))}
    if not by_model:
        return None

    def audited(revision_ids: Iterable[list[str]]) -> int:
        return len(revisions.keys() & chain.from_iterable(revision_ids))

    screened = len(set().union(*by_model.values()))
    return ScreeningSummary(
        by_model={model: len(by_model[model]) for model in sorted(by_model)},
        screened=screened,
        rewritten=len(item_ids.intersection(chain.from_iterable(row.rewritten for row in rows))),
        guessable=audited(row.guessed for row in rows),
        doubtful=audited(row.doubted for row in rows),
        changed=screened - audited(row.revision_ids for row in rows),
    )
