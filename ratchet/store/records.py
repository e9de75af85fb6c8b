"""Typed records by owner (usually a job) and id, in the order in which they were added."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

import sqlalchemy as sa

from ratchet.store import database
from ratchet.store.tables import records


class Storable(Protocol):
    @property
    def id(self) -> str: ...
    def model_dump_json(self) -> str: ...
    @classmethod
    def model_validate_json(cls, json_data: str) -> Self: ...


T = TypeVar("T", bound=Storable)

# Built once: making a statement costs more than running it.
_OF_KIND = sa.select(records.c.body).where(
    records.c.owner == sa.bindparam("owner"), records.c.kind == sa.bindparam("kind")
)
_ONE = _OF_KIND.where(records.c.id == sa.bindparam("id"))


@dataclass(frozen=True)
class Shelf(Generic[T]):
    """All records of one kind. Fields added to the type later need defaults, not a migration."""

    kind: str
    type: type[T]

    def add(self, owner: str, *items: T, within: sa.Connection | None = None) -> None:
        """Store new records. The first write wins, so a retry changes nothing."""
        if items:
            self._write(database.insert(records).on_conflict_do_nothing(), owner, items, within)

    def replace(self, owner: str, *items: T) -> None:
        if items:
            insert = database.insert(records)
            upsert = insert.on_conflict_do_update(
                index_elements=["owner", "kind", "id"], set_={"body": insert.excluded.body}
            )
            self._write(upsert, owner, items, None)

    def find(self, owner: str, id: str) -> T | None:
        with database.reading() as connection:
            body = connection.scalar(_ONE, {"owner": owner, "kind": self.kind, "id": id})
        return None if body is None else self.type.model_validate_json(body)

    def get(self, owner: str, id: str) -> T:
        if (found := self.find(owner, id)) is None:
            raise LookupError(f"The store has no {self.kind} {id!r} of {owner}.")
        return found

    def get_all(self, owner: str, ids: Iterable[str]) -> list[T]:
        """These records, in this order."""
        wanted, key = list(ids), {"owner": owner, "kind": self.kind}
        query = _OF_KIND.add_columns(records.c.id)
        with database.reading() as connection:
            bodies = {
                id: body
                for part in database.in_parts(wanted)
                for body, id in connection.execute(query.where(records.c.id.in_(part)), key)
            }
        return [self.type.model_validate_json(bodies[id]) for id in wanted]

    def all(self, owner: str, prefix: str = "", skip: int = 0) -> list[T]:
        """The records whose ids start with `prefix`, after the first `skip`."""
        return list(self.each(owner, prefix, skip))

    def each(self, owner: str, prefix: str = "", skip: int = 0) -> Iterator[T]:
        query = self._starting(prefix).order_by(records.c.position).offset(skip or None)
        with database.reading() as connection:
            for body in connection.scalars(query, {"owner": owner, "kind": self.kind}):
                yield self.type.model_validate_json(body)

    def count(self, owner: str, prefix: str = "") -> int:
        query = self._starting(prefix).with_only_columns(sa.func.count())
        with database.reading() as connection:
            return connection.scalar(query, {"owner": owner, "kind": self.kind}) or 0

    @staticmethod
    def _starting(prefix: str) -> sa.Select[str]:
        if not prefix:
            return _OF_KIND
        # Not LIKE, which ignores letter case on SQLite.
        return _OF_KIND.where(sa.func.substr(records.c.id, 1, len(prefix)) == prefix)

    def _write(
        self, statement: sa.Executable, owner: str, items: Iterable[T], within: sa.Connection | None
    ) -> None:
        rows = [
            {"owner": owner, "kind": self.kind, "id": item.id, "body": item.model_dump_json()}
            for item in items
        ]
        if within is not None:
            within.execute(statement, rows)
            return
        with database.writing() as connection:
            connection.execute(statement, rows)
