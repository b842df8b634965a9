"""Conditions that each database needs written its own way to be quick."""

import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import ARRAY, ColumnElement, Select, String, any_, cast, func, select
from sqlmodel import col

from benchside.db.session import on_postgresql


def has_id(column: Any, ids: Collection[str]) -> ColumnElement[bool]:
    """Like `column.in_(ids)`, for hundreds of ids in an indexed column.

    They are sent as one string, which is far quicker than a parameter for each. PostgreSQL is also slow to
    plan a long list, and then reads whole tables. It cannot see an array's length in a subquery, so it uses
    the index.
    """
    if not on_postgresql():
        listed = json.dumps([id_ for id_ in ids if "\0" not in id_])  # SQLite would cut the id off there
        return col(column).in_(select(func.json_each(listed).table_valued("value")))
    # No real id has a comma.
    joined = ",".join(id_ for id_ in ids if "," not in id_)
    array = select(func.string_to_array(joined, ",")).scalar_subquery()
    return col(column) == any_(cast(array, ARRAY(String)))


def has_id_from(column: Any, ids: Select[Any]) -> ColumnElement[bool]:
    """Like `has_id`, for the ids that a query gives.

    PostgreSQL makes a join of `IN`, and may begin it by reading all of a table that it has not yet analysed.
    """
    return col(column) == any_(func.array(ids.scalar_subquery())) if on_postgresql() else col(column).in_(ids)


def equals_unindexed(column: Any, id_: str) -> ColumnElement[bool]:
    """Like `column == id_`, but SQLite cannot choose this column's index over a far narrower one."""
    return func.coalesce(column, "") == id_
