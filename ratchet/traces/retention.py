"""Deletes old operations, when asked to. Their counts stay, and so does what open fixes need."""

from collections import Counter
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from ratchet.record import Record
from ratchet.store import database, jobs, trace_tables
from ratchet.store.trace_tables import operations, spans
from ratchet.traces import targets
from ratchet.traces.fix import queue, records
from ratchet.traces.fix.spec import KIND
from ratchet.traces.ingest.span import Span
from ratchet.traces.patterns import occurrences
from ratchet.traces.tallies import Changes

_PER_TRANSACTION = 1000


class Forgotten(Record):
    operations: int
    kept: int
    """Old operations that a fix still needs."""
    bytes: int


def forget(started_before: float, dry_run: bool = False) -> Forgotten:
    needed, gone, kept, size = _needed_by_fixes(), 0, 0, 0
    for old in _old_traces(started_before):
        ids = [trace for trace in old if trace not in needed]
        kept += len(old) - len(ids)
        # A part at a time, so that spans can be stored in between.
        with database.reading() if dry_run else trace_tables.writing() as connection:
            lengths = sa.func.sum(sa.func.length(spans.c.outline) + sa.func.length(spans.c.content))
            size += connection.scalar(sa.select(lengths).where(spans.c.operation.in_(ids))) or 0
            theirs = sa.select(operations.c.status).where(operations.c.id.in_(ids))
            statuses = Counter(connection.scalars(theirs))
            gone += statuses.total()
            if not dry_run:
                _delete(connection, ids, statuses)
    if size and not dry_run:
        database.shrink()
    return Forgotten(operations=gone, kept=kept, bytes=size)


def _old_traces(before: float) -> Iterator[list[str]]:
    """Also those with no call of a model or a tool, which have spans but no operation."""
    query = sa.select(spans.c.operation).distinct().order_by(spans.c.operation)
    after = ""
    while True:
        with database.reading() as connection:
            part = query.where(spans.c.operation > after).limit(_PER_TRANSACTION)
            if not (ids := connection.scalars(part).all()):
                return
            starts = _starts(connection, ids)
        if old := [trace for trace, start in starts.items() if start < before]:
            yield old
        after = ids[-1]


def _starts(connection: sa.Connection, ids: Sequence[str]) -> dict[str, float]:
    known = sa.select(operations.c.id, operations.c.started_at).where(operations.c.id.in_(ids))
    starts = {row.id: row.started_at for row in connection.execute(known)}
    others = sa.select(spans.c.outline).where(spans.c.operation.in_({*ids} - starts.keys()))
    for span in map(Span.model_validate_json, connection.scalars(others)):
        starts[span.operation] = max(span.start, starts.get(span.operation, 0))
    return starts


def _delete(connection: sa.Connection, ids: Sequence[str], statuses: Counter[str]) -> None:
    occurrences.replace(connection, [], ids, Changes())  # unsaved, so the errors stay counted
    connection.execute(spans.delete().where(spans.c.operation.in_(ids)))
    connection.execute(operations.delete().where(operations.c.id.in_(ids)))
    changes = Changes()
    changes.deleted(statuses)
    changes.save(connection)


def _needed_by_fixes() -> set[str]:
    """The samples of each target that is not mended, and the evidence of each fix under way."""
    needed = set[str]()
    for target in targets.every():
        if target.fix.status != "merged":
            # A fix that is tried again looks only at what came after the merge.
            shown = Counter[tuple[str | None, bool]]()
            for sample in targets.samples(target):
                kind = sample.agent, sample.started_at >= (target.fix.merged_at or 0)
                shown[kind] += 1
                if shown[kind] <= queue.SAMPLES:
                    needed.add(sample.id)
    runs = jobs.newest_first(KIND)
    under_way = {run.id for run in runs if run.status.state != "finished"}
    for agent in {run.subject for run in runs}:
        under_way.update(fix.job for fix in records.progress.each(agent) if fix.is_open)
    for job in under_way:
        needed.update(r.operation for found in records.evidence.each(job) for r in found.replays)
    return needed
