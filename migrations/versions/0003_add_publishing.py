"""Add publishing"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _keep_card_figures_and_entries() -> None:
    for name in ("figures", "card_entries"):
        op.add_column("release", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))


def _add_exclusions() -> None:
    op.create_table(
        "exclusion",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recording_id", sa.String(), nullable=False),
        sa.Column("author_id", sa.String(), nullable=True),
        sa.Column("start", sa.Float(), nullable=False),
        sa.Column("end", sa.Float(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recording.id"], name=op.f("fk_exclusion_recording_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["author_id"], ["account.id"], name=op.f("fk_exclusion_author_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exclusion")),
    )
    for column in ("recording_id", "author_id"):
        op.create_index(op.f(f"ix_exclusion_{column}"), "exclusion", [column])


def _add_recording_fields() -> None:
    for table in ("recording", "released_recording"):
        op.add_column(table, sa.Column("fields", sa.JSON(), nullable=False, server_default="{}"))


def upgrade() -> None:
    _add_recording_fields()
    _keep_card_figures_and_entries()
    _add_exclusions()
