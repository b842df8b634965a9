"""Writing the rows of a decision, in the same few statements for any number of items."""

from collections.abc import Collection
from typing import Any

import sqlalchemy
from sqlalchemy import String, cast, func, insert, literal
from sqlalchemy.orm import aliased
from sqlmodel import Session, select, update

from benchside.db.conditions import has_id
from benchside.db.steps import table_of
from benchside.db.tables import (
    IS_CURRENT,
    Account,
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
) -> None:
    """Give each of the items, which the caller has locked, a step, a review and its new state."""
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
    revision = {"revision_id": select(Revision.id).where(IS_CURRENT).scalar_subquery()}
    details = {"reason": reason, "note": note, "overridden": list(overridden), "is_undo": is_undo}
    _insert_each(db, Review, chosen, revision, account_id=account.id, decision=decision, **details)
    db.exec(update(Item).where(chosen).values(state=decision).execution_options(synchronize_session="fetch"))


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
