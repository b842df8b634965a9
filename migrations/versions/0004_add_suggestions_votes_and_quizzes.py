"""Add suggestions, guidelines, votes and quizzes"""

import tomllib
from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _add_suggestions() -> None:
    op.create_table(
        "suggestion",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recording_id", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("start", sa.Float(), nullable=False),
        sa.Column("end", sa.Float(), nullable=False),
        sa.Column("quote", sa.String(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recording.id"], name=op.f("fk_suggestion_recording_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_suggestion")),
    )
    op.create_index(op.f("ix_suggestion_recording_id"), "suggestion", ["recording_id"])
    op.create_table(
        "dismissal",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("suggestion_id", sa.String(), nullable=False),
        sa.Column("layer", sa.String(), nullable=True),
        sa.Column("author_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["author_id"], ["account.id"], name=op.f("fk_dismissal_author_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["suggestion_id"], ["suggestion.id"], name=op.f("fk_dismissal_suggestion_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dismissal")),
    )
    op.create_index(op.f("ix_dismissal_suggestion_id"), "dismissal", ["suggestion_id"])
    op.create_index(op.f("ix_dismissal_author_id"), "dismissal", ["author_id"])
    op.add_column("span", sa.Column("suggested_by", sa.String(), nullable=True))


def _add_assignment_terms() -> None:
    for name in ("start", "end"):
        op.add_column("assignment", sa.Column(name, sa.Float(), nullable=True))
    for name, default in (("shows_suggestions", sa.true()), ("was_offered_suggestions", sa.false())):
        op.add_column("assignment", sa.Column(name, sa.Boolean(), nullable=False, server_default=default))


def _add_guidelines() -> None:
    op.add_column("label", sa.Column("description", sa.String(), nullable=False, server_default=""))
    for name in ("examples", "near_misses"):
        op.add_column("label", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    label = sa.table(
        "label",
        *(sa.column(name, sa.String()) for name in ("name", "definition", "description")),
        *(sa.column(name, sa.JSON()) for name in ("examples", "near_misses")),
    )
    guidelines = tomllib.loads(Path(__file__).with_name("0004_guidelines.toml").read_text("utf-8"))
    for name, fields in guidelines.items():
        is_standard = sa.and_(label.c.name == name, label.c.definition == fields["definition"])
        op.execute(label.update().where(is_standard).values(fields))


def _add_quizzes() -> None:
    def create(table: str, parents: list[str], *rest: sa.schema.SchemaItem) -> None:
        op.create_table(
            table,
            sa.Column("id", sa.String(), nullable=False),
            *(sa.Column(f"{each}_id", sa.String(), nullable=False) for each in parents),
            *rest,
            *(
                sa.ForeignKeyConstraint(
                    [f"{each}_id"], [f"{each}.id"], name=op.f(f"fk_{table}_{each}_id"), ondelete="CASCADE"
                )
                for each in parents
            ),
            sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        )
        for each in parents:
            op.create_index(op.f(f"ix_{table}_{each}_id"), table, [f"{each}_id"])

    create(
        "quiz",
        ["project", "release"],
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("questions_each", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("token_hash", name=op.f("uq_quiz_token_hash")),
    )
    create("quiz_item", ["quiz", "revision"], sa.Column("cluster", sa.String(), nullable=False))
    create(
        "participant",
        ["quiz"],
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("browser_hash", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("left_out", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("browser_hash", "quiz_id", name=op.f("uq_participant_browser_hash_quiz_id")),
    )
    create(
        "quiz_answer",
        ["participant", "quiz_item"],
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("letter", sa.String(), nullable=True),
        sa.Column("correct", sa.Boolean(), nullable=False),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=True),
    )


def upgrade() -> None:
    _add_suggestions()
    _add_assignment_terms()
    _add_guidelines()
    _add_quizzes()
