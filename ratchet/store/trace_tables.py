"""The tables of traces. Spans are the truth; the other rows are kept in step with them."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ratchet.store import database
from ratchet.store.tables import metadata

spans = sa.Table(
    "spans",
    metadata,
    sa.Column("operation", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("outline", sa.Text, nullable=False),
    sa.Column("content", sa.Text, nullable=False),
)

operations = sa.Table(
    "operations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("started_at", sa.Double, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("behaviour", sa.Text),
    sa.Column("body", sa.Text, nullable=False),
    sa.Index("operations_by_time", "started_at"),
    sa.Index("operations_by_status", "status", "started_at"),
    sa.Index("operations_by_behaviour", "behaviour", "started_at"),
)

errors = sa.Table(
    "errors",
    metadata,
    sa.Column("operation", sa.Text, primary_key=True),
    sa.Column("step", sa.Text, primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("message", sa.BigInteger, nullable=False),
    sa.Index("errors_by_message", "message", "at"),
)

# Each distinct error once, so that rules are matched per message and not per occurrence.
messages = sa.Table(
    "error_messages",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("bucket", sa.Text, nullable=False),
    sa.Column("pattern", sa.Text, nullable=False),  # empty if no rule matches
    sa.Column("errors", sa.BigInteger, nullable=False),
    sa.Column("last_at", sa.Double, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
    sa.Index("messages_by_pattern", "pattern", "bucket", "errors", "last_at"),
    sa.Index("messages_by_bucket", "bucket", "last_at"),
)

patterns = sa.Table(
    "patterns",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
    sa.Index("patterns_by_version", "version"),
)

# Running totals by hour and day, so that trends cost the same however many operations there are.
tallies = sa.Table(
    "tallies",
    metadata,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("at", sa.BigInteger, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("total", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)


@contextmanager
def writing() -> Iterator[sa.Connection]:
    """A transaction that is the only writer of these tables, on PostgreSQL as on SQLite."""
    with database.writing() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.text("SELECT pg_advisory_xact_lock(7226244)"))
        yield connection
