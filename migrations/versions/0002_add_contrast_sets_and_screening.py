"""Add contrast sets and screening"""

import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _keep_prompts_for_the_builtin_model() -> None:
    """It now has templates of its own, so a project that writes with it gets its replacements there too."""
    project = sa.table(
        "project", sa.column("id"), sa.column("models", sa.JSON), sa.column("prompts", sa.JSON)
    )
    for id_, models, prompts in op.get_bind().execute(sa.select(project)).all():
        small = {
            re.sub("^(stage1|blind|grounded)", r"\1_small", file): text for file, text in prompts.items()
        }
        if models.get("questions", "builtin").startswith("builtin"):
            op.execute(project.update().where(project.c.id == id_).values(prompts=prompts | small))


def _keep_former_names() -> None:
    op.add_column("recording", sa.Column("former_names", sa.JSON(), nullable=False, server_default="[]"))


def _finish_erasing() -> None:
    """An erase job could be cancelled or dismissed, which left the recording's files in place."""
    op.execute(
        "UPDATE job SET state = 'queued', attempt = attempt + 1, message = '', finished_at = NULL, "
        "dismissed = false WHERE kind = 'erase' AND (state = 'cancelled' OR (state = 'failed' AND dismissed))"
    )


def _mark_own_models() -> None:
    op.add_column("job", sa.Column("own_model", sa.Boolean(), nullable=False, server_default=sa.false()))


def _number_edits() -> None:
    op.add_column("applied_edit", sa.Column("change_count", sa.Integer(), nullable=True))
    columns = ["recording_id", "change_count"]
    op.create_index(op.f("ix_applied_edit_recording_id_change_count"), "applied_edit", columns)


def _record_applied_settings() -> None:
    op.add_column("run", sa.Column("applied", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("model_call", sa.Column("applied", sa.JSON(), nullable=False, server_default="{}"))


def _record_parser_version() -> None:
    """A benchmark's imported choices were not parsed, and PerceptionComp's rule is its own."""
    op.add_column("run", sa.Column("parser_version", sa.Integer(), nullable=True))
    op.execute(
        "UPDATE run SET parser_version = 1 "
        "WHERE task = 'choice' OR (provider != '' AND task LIKE 'spacewalk-%')"
    )


def upgrade() -> None:
    _record_parser_version()
    _record_applied_settings()
    _number_edits()
    _mark_own_models()
    _keep_former_names()
    _finish_erasing()
    # Projects that exist keep their written distractors. New ones get the model's default.
    op.add_column("project", sa.Column("distractors", sa.String(), nullable=False, server_default="written"))
    _keep_prompts_for_the_builtin_model()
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
