"""Telling the votes that were cast without sight of another's. Agreement is measured on those alone."""

from collections.abc import Collection, Mapping

from sqlalchemy import func
from sqlmodel import Session, col, select, update

from benchside.db.conditions import equals_unindexed, has_id
from benchside.db.tables import IS_CURRENT, VOTER, AnswerKeyView, Item, Project, Recording, Review, Revision
from benchside.questions.review.votes import Tally


def once_complete(db: Session, item_ids: Collection[str]) -> set[str]:
    """The items whose present wording has had all its votes, even if one has been taken back since."""
    query = select(Item.id).join(Revision, IS_CURRENT).join(Review)
    return set(db.exec(query.where(has_id(Item.id, item_ids), col(Review.completes))))


def unseen(
    db: Session, item_ids: Collection[str], tallies: Mapping[str, Tally], account_id: str
) -> list[str]:
    """List the items on which the account can have seen no vote.

    Lists and exports tell the outcome too, so a late vote is left out whether or not its item was read again.
    """
    own = equals_unindexed(AnswerKeyView.account_id, account_id)
    views = select(AnswerKeyView.item_id).where(has_id(AnswerKeyView.item_id, item_ids), own)
    shown = once_complete(db, item_ids).union(db.exec(views.where(AnswerKeyView.saw_votes)))
    return [id_ for id_ in item_ids if id_ not in shown and not tallies[id_].is_complete]


def record_open_votes(db: Session, project: Project) -> None:
    """Call this before the number of reviewers is raised, which hides votes that were open to all.

    Only a first sight of an item is recorded, so whoever has seen it at all may have seen them.
    """
    wordings = select(Revision.id).join(Review).where(Revision.item_id == AnswerKeyView.item_id)
    wordings = wordings.where(col(Review.model).is_(None), ~col(Review.is_undo)).group_by(col(Revision.id))
    was_open = wordings.having(
        func.count(VOTER.distinct()) >= project.reviewers_needed,
        func.count(func.nullif(VOTER, AnswerKeyView.account_id)) > 0,
    )
    items = select(Item.id).join(Recording).where(Recording.project_id == project.id)
    views = update(AnswerKeyView).where(col(AnswerKeyView.item_id).in_(items), was_open.exists())
    db.exec(views.values(saw_votes=True).execution_options(synchronize_session=False))
