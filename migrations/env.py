from contextlib import nullcontext
from typing import Literal

from alembic import context
from sqlalchemy import TypeDecorator

from benchside.db import search_index
from benchside.db.migrations import migration_transaction


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    """Write SQLModel's column types as the plain SQLAlchemy types beneath them."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


given = context.config.attributes["connection"]
with nullcontext(given) if given else migration_transaction() as connection:
    context.configure(
        connection,
        target_metadata=context.config.attributes["metadata"],
        render_as_batch=True,
        render_item=render_item,
        include_name=lambda name, kind, _: not (kind == "table" and search_index.owns(name or "")),
    )
    context.run_migrations()
