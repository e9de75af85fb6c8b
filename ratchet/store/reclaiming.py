"""Frees what old jobs no longer need. Their verdicts, answers, edits and costs stay."""

import re
import time

import sqlalchemy as sa

from ratchet.record import Record
from ratchet.store import blobs, database, ledger, tables
from ratchet.store.tables import jobs, records

_BLOB = re.compile(r'("(?:screenshot|transcript)":)?"([0-9a-f]{64})"')
_UNRECORDED_SECONDS = 600  # far longer than a step takes from storing a blob to recording it


class Reclaimed(Record):
    jobs: int
    blobs: int
    replies: int
    bytes: int


def reclaim(finished_before: float, dry_run: bool = False) -> Reclaimed:
    """Drop the screenshots, transcripts and stored replies of jobs that ended before a time."""
    ended = (jobs.c.state == "finished") & (jobs.c.updated_at <= finished_before)
    of_old_job = records.c.owner.in_(sa.select(jobs.c.id).where(ended))
    is_reply = records.c.kind == ledger.replies.kind
    with database.reading() as connection:
        at_work = connection.scalar(sa.select(sa.exists().where(jobs.c.state != "finished")))
        settled = time.time() - (_UNRECORDED_SECONDS if at_work else 0)
        old = connection.scalar(sa.select(sa.func.count()).select_from(jobs).where(ended)) or 0
        sizes = sa.select(sa.func.count(), sa.func.sum(sa.func.length(records.c.body)))
        replies, size = connection.execute(sizes.where(of_old_job & is_reply)).one()
        # Equal content is stored once, so a blob goes only if nothing else names it.
        bulky, needed = _named(connection, of_old_job & ~is_reply)
        unused = bulky.difference(needed, *_named(connection, ~of_old_job & ~is_reply))
        lengths = sa.select(tables.blobs.c.id, sa.func.length(tables.blobs.c.data))
        stale = connection.execute(lengths.where(tables.blobs.c.stored_at <= settled))
        found = {blob: length for blob, length in stale if blob in unused}
    if not dry_run and (found or replies):
        with database.writing() as connection:
            connection.execute(records.delete().where(of_old_job & is_reply))
            found = {blob: found[blob] for blob in blobs.remove(found, settled, connection)}
        database.shrink()
    freed = (size or 0) + sum(found.values())
    return Reclaimed(jobs=old, blobs=len(found), replies=replies, bytes=freed)


def _named(connection: sa.Connection, which: sa.ColumnElement[bool]) -> tuple[set[str], set[str]]:
    """The blobs that some records name as a screenshot or transcript, and as anything else."""
    bulky, others = set[str](), set[str]()
    bodies = sa.select(records.c.body).where(which).execution_options(yield_per=500)
    for body in connection.scalars(bodies):
        for field, blob in _BLOB.findall(body):
            (bulky if field else others).add(blob)
    return bulky, others
