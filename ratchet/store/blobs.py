"""Content by its SHA-256: documents, screenshots, transcripts."""

import hashlib
import time
from collections.abc import Collection, Iterable

import sqlalchemy as sa

from ratchet.store import database
from ratchet.store.tables import blobs


def id_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def put(data: bytes) -> str:
    return put_all([data])[0]


def put_all(contents: Iterable[bytes]) -> list[str]:
    rows = [(id_of(data), data) for data in contents]
    if rows:
        now = time.time()
        upsert = database.insert(blobs).values(stored_at=now)
        with database.writing() as connection:
            connection.execute(
                upsert.on_conflict_do_update(index_elements=["id"], set_={"stored_at": now}),
                # Sorted, so that two writers on PostgreSQL cannot deadlock.
                [{"id": blob, "data": data} for blob, data in sorted(dict(rows).items())],
            )
    return [blob for blob, _ in rows]


def get(blob: str) -> bytes | None:
    """None if the blob has been reclaimed."""
    return get_all([blob]).get(blob)


def get_all(ids: Collection[str]) -> dict[str, bytes]:
    query = sa.select(blobs.c.id, blobs.c.data)
    with database.reading() as connection:
        return {
            blob: data
            for part in database.in_parts(list(ids))
            for blob, data in connection.execute(query.where(blobs.c.id.in_(part)))
        }


def remove(ids: Collection[str], stored_before: float, within: sa.Connection) -> list[str]:
    """Returns those that went. One that has been stored again since that time stays."""
    stale = blobs.delete().where(blobs.c.stored_at <= stored_before).returning(blobs.c.id)
    return [
        blob
        for part in database.in_parts(sorted(ids))
        for blob in within.scalars(stale.where(blobs.c.id.in_(part)))
    ]
