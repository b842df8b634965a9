"""Conditions that each database needs written its own way to be quick."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ARRAY, ColumnElement, String, any_, cast, func, select
from sqlmodel import col

from benchside.db.session import on_postgresql


def has_id(column: Any, ids: Collection[str]) -> ColumnElement[bool]:
    """Like `column.in_(ids)`, for hundreds of ids in an indexed column.

    PostgreSQL is slow to plan a long list, and then reads whole tables. An array in a subquery is one
    parameter whose length it cannot see, so it uses the index.
    """
    if not on_postgresql():
        return col(column).in_(ids)
    # One string is sent far quicker than a list. No real id has a comma.
    joined = ",".join(id_ for id_ in ids if "," not in id_)
    array = select(func.string_to_array(joined, ",")).scalar_subquery()
    return col(column) == any_(cast(array, ARRAY(String)))


def equals_unindexed(column: Any, id_: str) -> ColumnElement[bool]:
    """Like `column == id_`, but SQLite cannot choose this column's index over a far narrower one."""
    return func.coalesce(column, "") == id_
