"""Add contrast sets and screening"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Projects that exist keep their written distractors. New ones get the model's default.
    op.add_column("project", sa.Column("distractors", sa.String(), nullable=False, server_default="written"))
    op.add_column("revision", sa.Column("contrast_set", sa.String(), nullable=True))
    op.create_index(op.f("ix_revision_contrast_set"), "revision", ["contrast_set"])
    op.create_table(
        "screening",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revision_id", sa.String(), nullable=False),
        sa.Column("test", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("reasoning", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revision.id"], name=op.f("fk_screening_revision_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_screening")),
        sa.UniqueConstraint("revision_id", "test", "model", name=op.f("uq_screening_revision_id_test_model")),
    )
    op.create_index(op.f("ix_screening_revision_id"), "screening", ["revision_id"])
