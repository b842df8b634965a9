from typing import Literal

from alembic import context
from sqlalchemy import TypeDecorator


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    """Write SQLModel's column types as the plain SQLAlchemy types beneath them."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


with context.config.attributes["engine"].connect() as connection:
    if connection.dialect.name == "sqlite":
        # Python's driver commits each table change by itself unless a transaction is already open.
        connection.exec_driver_sql("BEGIN")
    context.configure(
        connection,
        target_metadata=context.config.attributes["metadata"],
        render_as_batch=True,
        render_item=render_item,
    )
    with context.begin_transaction():
        context.run_migrations()
    connection.commit()
