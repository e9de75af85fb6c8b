"""How many errors each pattern has, when they came, and in which operations."""

import sqlalchemy as sa

from ratchet.record import Record
from ratchet.store import database
from ratchet.store.trace_tables import errors, messages, tallies
from ratchet.traces import operations
from ratchet.traces.records import Operation
from ratchet.traces.tallies import BY_PATTERN

UNMATCHED = ""


class Coverage(Record):
    errors: int = 0
    unmatched: int = 0

    @property
    def share(self) -> float | None:
        """The share of errors that have a pattern."""
        return 1 - self.unmatched / self.errors if self.errors else None


class Occurrence(Record):
    operation: str
    step: str
    at: float


def by_pattern() -> dict[str, int]:
    query = sa.select(tallies.c.name, sa.func.sum(tallies.c.total))
    with database.reading() as connection:
        rows = connection.execute(
            query.where(tallies.c.series == BY_PATTERN).group_by(tallies.c.name)
        )
        return {pattern: int(total) for pattern, total in rows if total}


def coverage() -> Coverage:
    totals = by_pattern()
    return Coverage(errors=sum(totals.values()), unmatched=totals.get(UNMATCHED, 0))


def by_day(pattern: str) -> dict[int, int]:
    """Errors by the start of their day in UTC, oldest first. Days without any are left out."""
    query = sa.select(tallies.c.at, tallies.c.total).where(
        tallies.c.series == BY_PATTERN, tallies.c.name == pattern, tallies.c.total > 0
    )
    with database.reading() as connection:
        return {row.at: row.total for row in connection.execute(query.order_by(tallies.c.at))}


def since(pattern: str, time: float) -> int:
    recent = sa.select(messages.c.id).where(
        messages.c.pattern == pattern, messages.c.last_at > time
    )
    query = sa.select(sa.func.count()).where(errors.c.message.in_(recent), errors.c.at > time)
    with database.reading() as connection:
        return connection.scalar(query) or 0


def latest(among: sa.ColumnElement[bool], limit: int) -> list[Occurrence]:
    """The newest errors of the messages that a condition selects."""
    newest = sa.select(messages.c.id).where(among).order_by(messages.c.last_at.desc()).limit(limit)
    query = sa.select(errors.c.operation, errors.c.step, errors.c.at)
    query = query.where(errors.c.message.in_(newest)).order_by(errors.c.at.desc()).limit(limit)
    with database.reading() as connection:
        return list(map(Occurrence.model_validate, connection.execute(query).mappings()))


def operations_of(pattern: str, limit: int) -> list[Operation]:
    """The newest operations in which a pattern's errors came."""
    found = latest(messages.c.pattern == pattern, limit * 5)
    return operations.with_ids(list({error.operation: None for error in found})[:limit])
