"""Success, speed, tokens and unmatched errors over time, from the tallies."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

import sqlalchemy as sa

from ratchet.store import database
from ratchet.store.trace_tables import tallies
from ratchet.traces import operations
from ratchet.traces.tallies import DAY, DELETED, DURATION_RATIO

STATUSES = ("success", "error", "incomplete")


@dataclass(frozen=True)
class Period:
    start: int
    totals: Counter[str]

    @property
    def operations(self) -> int:
        return sum(self.totals[status] for status in STATUSES)

    @property
    def success_rate(self) -> float | None:
        return self.totals["success"] / self.operations if self.operations else None

    @property
    def tokens(self) -> int:
        return self.totals["input"] + self.totals["output"]

    @property
    def errors(self) -> int:
        return self.totals["matched"] + self.totals["unmatched"]

    @property
    def unmatched_share(self) -> float | None:
        return self.totals["unmatched"] / self.errors if self.errors else None

    @property
    def p95_seconds(self) -> float | None:
        """Right to within 2%, half the width of a bin."""
        if not self.operations:
            return None
        bins = sorted(int(name) for name in self.totals if name.isdecimal())
        running = accumulate(self.totals[str(bin)] for bin in bins)
        rank = math.ceil(0.95 * self.operations)
        reached = next(bin for bin, so_far in zip(bins, running, strict=True) if so_far >= rank)
        return DURATION_RATIO**reached / 1000


@dataclass(frozen=True)
class Trend:
    periods: list[Period]
    whole: Period


def recent(width: int, number: int) -> Trend:
    """Hours or days, up to that of the newest operation."""
    last = int(operations.latest_time() // width) * width
    starts = range(last - (number - 1) * width, last + 1, width)
    query = sa.select(tallies.c.at, tallies.c.name, tallies.c.total).where(
        tallies.c.series == str(width), tallies.c.at.between(starts[0], last)
    )
    by_start, whole = defaultdict[int, Counter[str]](Counter), Counter[str]()
    with database.reading() as connection:
        for at, name, total in connection.execute(query).all():
            by_start[at][name] = total
            whole[name] += total
    return Trend([Period(at, by_start[at]) for at in starts], Period(starts[0], whole))


def operations_by_status() -> Counter[str]:
    """Those that are still stored."""
    query = sa.select(tallies.c.name, sa.func.sum(tallies.c.total)).group_by(tallies.c.name)
    query = query.where(tallies.c.series.in_([str(DAY), DELETED]), tallies.c.name.in_(STATUSES))
    with database.reading() as connection:
        return Counter({status: int(total) for status, total in connection.execute(query)})
