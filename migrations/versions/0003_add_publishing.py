"""Add publishing"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _keep_card_figures_and_entries() -> None:
    for name in ("figures", "card_entries"):
        op.add_column("release", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))


def upgrade() -> None:
    _keep_card_figures_and_entries()
