"""Writing the rows of a decision, in the same few statements for any number of items."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy
from sqlalchemy import String, cast, false, func, insert, literal
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from benchside.db.conditions import equals_unindexed, has_id
from benchside.db.steps import table_of
from benchside.db.tables import (
    IS_CURRENT,
    Account,
    AnswerKeyView,
    Item,
    ItemState,
    RejectionReason,
    Review,
    ReviewStep,
    Revision,
    new_id,
)
from benchside.db.tables.base import now

_ID_DIGITS = 12  # the last group of a UUID


def record(
    db: Session,
    item_ids: Collection[str],
    change_id: str,
    account: Account,
    decision: ItemState,
    *,
    reason: RejectionReason | None = None,
    note: str = "",
    overridden: Collection[str] = (),
    is_undo: bool = False,
    settles: bool = False,
    in_bulk: bool = False,
    flags: Mapping[str, sqlalchemy.ColumnElement[bool]] | None = None,
) -> None:
    """Give each of the items, which the caller has locked, a step and a review.

    `flags` has a condition on the item for each of the review's columns that differs between them.
    """
    db.flush()
    chosen, earlier = has_id(Item.id, item_ids), aliased(ReviewStep)
    step = {
        "item_id": Item.id,
        "number": select(func.count()).where(earlier.item_id == Item.id).scalar_subquery(),
        "version_before": Item.version,
        "version": Item.version,
        "state_before": Item.state,
    }
    _insert_each(db, ReviewStep, chosen, step, change_id=change_id, account_id=account.id, stands=not is_undo)
    review = {
        "revision_id": select(Revision.id).where(IS_CURRENT).scalar_subquery(),
        "unopened": ~_was_opened(account) if in_bulk else false(),
        **(flags or {}),
    }
    details = {"reason": reason, "note": note, "overridden": list(overridden), "is_undo": is_undo}
    details |= {"change_id": change_id, "settles": settles}
    _insert_each(db, Review, chosen, review, account_id=account.id, decision=decision, **details)


def is_first(account: Account) -> sqlalchemy.ColumnElement[bool]:
    """Whether nobody else has decided on the item's present wording."""
    others = aliased(Review)
    decided = select(others.id).select_from(Revision).join(others, col(others.revision_id) == Revision.id)
    return ~decided.where(IS_CURRENT, col(others.account_id).is_distinct_from(account.id)).exists()


def _was_opened(account: Account) -> sqlalchemy.ColumnElement[bool]:
    own = equals_unindexed(AnswerKeyView.account_id, account.id)
    return (
        select(AnswerKeyView.id).where(AnswerKeyView.item_id == Item.id, own, AnswerKeyView.opened).exists()
    )


def _insert_each(
    db: Session,
    rows: type[Review | ReviewStep],
    items: sqlalchemy.ColumnElement[bool],
    of_item: dict[str, Any],
    **shared: object,
) -> None:
    """The rows share one random id and number its last group, so that the database can make them itself."""
    table, shared = table_of(rows), shared | {"created_at": now()}
    serial = cast(func.row_number().over() + 10 ** (_ID_DIGITS - 1), String)
    values = of_item | {name: literal(value, table.c[name].type) for name, value in shared.items()}
    values["id"] = literal(new_id()[:-_ID_DIGITS]) + serial
    query = sqlalchemy.select(*values.values()).select_from(Item).where(items)
    db.connection().execute(insert(table).from_select(list(values), query))
