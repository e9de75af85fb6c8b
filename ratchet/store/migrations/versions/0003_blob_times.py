"""When each blob was last stored."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("blobs", sa.Column("stored_at", sa.Double, nullable=False, server_default="0"))
