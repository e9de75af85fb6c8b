"""Running totals of operations and errors, changed in the transaction that changes them."""

import math
from collections import Counter

import sqlalchemy as sa

from ratchet.store import database
from ratchet.store.trace_tables import tallies
from ratchet.traces.records import Operation

HOUR, DAY = 3600, 86_400
BY_PATTERN, DELETED = "pattern", "deleted"
DURATION_RATIO = 1.04
"""Durations are counted in bins, each this much wider than the last."""


class Changes:
    def __init__(self) -> None:
        self._hourly = Counter[tuple[int, str]]()
        self._by_pattern = Counter[tuple[int, str]]()
        self._deleted = Counter[tuple[int, str]]()

    def operation(self, operation: Operation, times: int) -> None:
        hour, totals = int(operation.started_at // HOUR) * HOUR, self._hourly
        totals[hour, operation.status] += times
        totals[hour, "input"] += times * operation.tokens.input
        totals[hour, "output"] += times * operation.tokens.output
        totals[hour, "cached"] += times * operation.tokens.cached
        totals[hour, str(round(math.log(max(operation.duration_ms, 1), DURATION_RATIO)))] += times

    def error(self, at: float, pattern: str, times: int) -> None:
        self._hourly[int(at // HOUR) * HOUR, "matched" if pattern else "unmatched"] += times
        self._by_pattern[int(at // DAY) * DAY, pattern] += times

    def deleted(self, statuses: Counter[str]) -> None:
        """A series of its own, since trends go on counting them."""
        self._deleted.subtract({(0, status): number for status, number in statuses.items()})

    def save(self, connection: sa.Connection) -> None:
        daily = Counter[tuple[int, str]]()
        for (hour, name), total in self._hourly.items():
            daily[hour // DAY * DAY, name] += total
        every = {
            str(HOUR): self._hourly,
            str(DAY): daily,
            BY_PATTERN: self._by_pattern,
            DELETED: self._deleted,
        }
        rows = [
            {"series": series, "at": at, "name": name, "total": total}
            for series, totals in every.items()
            for (at, name), total in totals.items()
            if total
        ]
        if rows:
            insert = database.insert(tallies)
            added = {"total": tallies.c.total + insert.excluded.total}
            connection.execute(
                insert.on_conflict_do_update(index_elements=["series", "at", "name"], set_=added),
                rows,
            )
