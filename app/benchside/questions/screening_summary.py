"""What screening has done to some items."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, select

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
    of_project = (
        select(Revision.item_id, Screening.revision_id, Screening.model)
        .select_from(Screening)
        .join(Revision, col(Screening.revision_id) == Revision.id)
        .join(Item, col(Revision.item_id) == Item.id)
        .join(Recording)
        .where(Recording.project_id == project_id)
        .where(col(Screening.test).in_([ScreeningTest.BLIND, ScreeningTest.VIDEO]))
    )
    item_ids, by_model, current = set(revisions.values()), defaultdict(set), set()
    for item_id, revision_id, model in db.connection().execute(of_project):
        if item_id in item_ids:
            by_model[model].add(item_id)
        if revision_id in revisions:
            current.add(revision_id)
    if not (screened := set().union(*by_model.values())):
        return None
    following = aliased(Revision)
    is_rewrite = and_(
        following.item_id == Revision.item_id,
        following.number == Revision.number + 1,
        col(following.author_id).is_(None),
        col(following.reason).endswith(WHY_REWRITTEN),
    )
    failed = of_project.where(col(Screening.failed)).outerjoin(following, is_rewrite)
    failures = db.connection().execute(failed.add_columns(col(Screening.test), col(following.id))).all()
    failing, rewritten = defaultdict(set), set()
    for item_id, revision_id, _, test, rewrite_id in failures:
        if revision_id in revisions:
            failing[test].add(revision_id)
        if rewrite_id and test == ScreeningTest.BLIND and item_id in item_ids:
            rewritten.add(item_id)
    return ScreeningSummary(
        by_model={model: len(by_model[model]) for model in sorted(by_model)},
        screened=len(screened),
        rewritten=len(rewritten),
        guessable=len(failing[ScreeningTest.BLIND]),
        doubtful=len(failing[ScreeningTest.VIDEO]),
        changed=len(screened) - len(current),
    )
