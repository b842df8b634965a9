"""Add publishing, tracks, fields and excluded stretches"""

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


def _add_tracks() -> None:
    for name in ("sound_track_id", "view_track_id"):
        op.add_column("recording", sa.Column(name, sa.String(), nullable=True))
    op.add_column(
        "recording", sa.Column("sound_chosen", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "track",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recording_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("duration", sa.Float(), nullable=False),
        sa.Column("has_video", sa.Boolean(), nullable=False),
        sa.Column("has_audio", sa.Boolean(), nullable=False),
        sa.Column("offset", sa.Float(), nullable=False),
        sa.Column("drift", sa.Float(), nullable=False),
        sa.Column("alignment", sa.String(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("speaker", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recording.id"], name=op.f("fk_track_recording_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_track")),
        sa.UniqueConstraint("recording_id", "name", name=op.f("uq_track_recording_id_name")),
    )
    op.create_index(op.f("ix_track_recording_id"), "track", ["recording_id"])


def _add_track_files() -> None:
    op.create_table(
        "track_file",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("recording_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("duration", sa.Float(), nullable=False),
        sa.Column("browser_type", sa.String(), nullable=True),
        sa.Column("track_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recording.id"], name=op.f("fk_track_file_recording_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["track_id"], ["track.id"], name=op.f("fk_track_file_track_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_track_file")),
        sa.UniqueConstraint("track_id", "position", name=op.f("uq_track_file_track_id_position")),
    )
    for column in ("recording_id", "track_id"):
        op.create_index(op.f(f"ix_track_file_{column}"), "track_file", [column])


def _remember_views() -> None:
    op.add_column("released_recording", sa.Column("view_track_id", sa.String(), nullable=True))
    op.add_column("response", sa.Column("view_key", sa.String(), nullable=False, server_default=""))


def _add_api_tokens() -> None:
    op.create_table(
        "api_token",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("last_used_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["account_id"], ["account.id"], name=op.f("fk_api_token_account_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_api_token")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_api_token_token_hash")),
    )
    op.create_index(op.f("ix_api_token_account_id"), "api_token", ["account_id"])


def _add_job_chains() -> None:
    op.add_column("job", sa.Column("chain", sa.JSON(), nullable=False, server_default="{}"))


def upgrade() -> None:
    _add_recording_fields()
    _keep_card_figures_and_entries()
    _add_exclusions()
    _add_tracks()
    _add_track_files()
    _remember_views()
    _add_job_chains()
    _add_api_tokens()
