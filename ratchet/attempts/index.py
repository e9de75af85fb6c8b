"""Finds a job's attempts by case or round from their ids alone, which is quick for any number."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from ratchet.attempts.attempt import Attempt, attempts
from ratchet.store import database
from ratchet.store.tables import records

_catching_up = threading.Lock()


class AttemptIndex:
    def __init__(self, job: str) -> None:
        self._job, self._count, self._last = job, 0, 0
        self._by_case: dict[str, list[int]] = defaultdict(list)
        self._by_round: dict[int, list[int]] = defaultdict(list)

    def catch_up(self) -> None:
        """Attempts are only ever added, so only the new ids are read."""
        self._read_new()
        # On PostgreSQL a row can appear after one with a later position.
        if self._count < self._stored():
            self._count = self._last = 0
            self._by_case, self._by_round = defaultdict(list), defaultdict(list)
            self._read_new()

    @property
    def rounds(self) -> list[int]:
        return sorted(self._by_round)

    def of_round(self, number: int) -> list[Attempt]:
        return _load(self._by_round.get(number, []))

    def of_cases(self, cases: Iterable[str]) -> dict[str, list[Attempt]]:
        """Each case's attempts, oldest first."""
        found: dict[str, list[Attempt]] = {case: [] for case in cases}
        for attempt in _load([at for case in found for at in self._by_case.get(case, [])]):
            found[attempt.trial.case].append(attempt)
        return found

    def _select(self, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
        return sa.select(*columns).where(
            records.c.owner == self._job, records.c.kind == attempts.kind
        )

    def _stored(self) -> int:
        query = self._select(sa.func.count()).where(records.c.position <= self._last)
        with database.reading() as connection:
            return connection.scalar(query) or 0

    def _read_new(self) -> None:
        query = self._select(records.c.position, records.c.id)
        with database.reading() as connection:
            rows = connection.execute(query.where(records.c.position > self._last)).all()
        for position, id in rows:
            number, _, rest = id.split("/", 2)
            self._by_case[rest.rpartition("/")[0]].append(position)
            self._by_round[int(number)].append(position)
            self._count, self._last = self._count + 1, max(self._last, position)


def index_of(job: str) -> AttemptIndex:
    with _catching_up:
        index = _kept(job)
        index.catch_up()
    return index


_kept = lru_cache(maxsize=16)(AttemptIndex)


def _load(positions: Sequence[int]) -> list[Attempt]:
    query = sa.select(records.c.body).order_by(records.c.position)
    with database.reading() as connection:
        return [
            Attempt.model_validate_json(body)
            for part in database.in_parts(sorted(positions))
            for body in connection.scalars(query.where(records.c.position.in_(part)))
        ]
