"""The one way in which lists are paged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import ConfigDict, Field
from sqlmodel import Session, func, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.api.schemas import Reply

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000

Row = TypeVar("Row")
Shown = TypeVar("Shown")


class Page(Reply, Generic[Shown]):
    """One page of a list."""

    # Pydantic would search the whole stack for the source of each `Page[…]`, which slows every start.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[Shown] = Field(description="The entries on this page.")
    total: int = Field(description="How many entries the whole list has.")
    next_offset: int | None = Field(description="The `offset` of the next page, or null on the last one.")


@dataclass
class PageRequest:
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most entries to return.")] = (
        DEFAULT_LIMIT
    )
    offset: Annotated[int, Query(ge=0, le=10**9, description="How many entries to skip.")] = 0

    def of_list(self, rows: Sequence[Row], show: Callable[[Row], Shown]) -> Page[Shown]:
        return self.page([show(row) for row in rows[self.offset : self.offset + self.limit]], len(rows))

    def of_query(self, db: Session, query: SelectOfScalar[Row], show: Callable[[Row], Shown]) -> Page[Shown]:
        rows, total = self.read(db, query)
        return self.page([show(row) for row in rows], total)

    def read(self, db: Session, query: SelectOfScalar[Row]) -> tuple[Sequence[Row], int]:
        """The page's rows and the total. The query's order must leave no ties, or pages could overlap."""
        total = db.exec(select(func.count()).select_from(query.order_by(None).subquery())).one()
        return db.exec(query.offset(self.offset).limit(self.limit)).all(), total

    def page(self, items: list[Shown], total: int) -> Page[Shown]:
        end = self.offset + self.limit
        return Page(items=items, total=total, next_offset=end if end < total else None)


Paging = Annotated[PageRequest, Depends()]
