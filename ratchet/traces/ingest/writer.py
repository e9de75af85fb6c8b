"""Stores spans, and all that follows from them, in one durable transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ratchet.store import database, trace_tables
from ratchet.store.database import in_parts
from ratchet.store.trace_tables import operations, spans
from ratchet.traces.ingest import strays
from ratchet.traces.ingest.assembly import assemble
from ratchet.traces.ingest.batch import Batch
from ratchet.traces.ingest.span import MAX_SPANS_PER_OPERATION, Span
from ratchet.traces.patterns import occurrences
from ratchet.traces.records import Operation
from ratchet.traces.tallies import Changes

_IDS: sa.BindParameter[str] = sa.bindparam("ids", expanding=True)
_OUTLINES = sa.select(spans.c.outline).where(spans.c.operation.in_(_IDS))
_SUMMARIES = sa.select(operations.c.body).where(operations.c.id.in_(_IDS))


@dataclass(frozen=True)
class Stored:
    operations: list[Operation]
    """Those that the batch has spans of, as they now stand."""
    new_spans: int
    rejections: list[str]


def store(batch: Batch) -> Stored:
    """Returns once the spans are on disk. A span that is already there is left as it is."""
    rejections, rows = list(batch.rejections), []
    with trace_tables.writing() as connection:
        homes = strays.homes(connection, [span for span, _ in batch.spans])
        arriving = [
            (span.but(operation=homes[span.operation]) if span.operation in homes else span, body)
            for span, body in batch.spans
        ]
        touched = list({span.operation: None for span, _ in arriving})
        known: dict[str, dict[str, Span]] = defaultdict(dict)
        for part in in_parts(touched):
            for outline in connection.scalars(_OUTLINES, {"ids": part}).all():
                old = Span.model_validate_json(outline)
                known[old.operation][old.id] = old
        returning = list(known)
        for span, content in arriving:
            if span.id in (others := known[span.operation]):
                continue
            if len(others) >= MAX_SPANS_PER_OPERATION:
                rejections.append(f"{span.operation} has over {MAX_SPANS_PER_OPERATION} spans")
                continue
            others[span.id] = span
            outline = span.model_dump_json(exclude_defaults=True)
            rows.append(
                {"operation": span.operation, "id": span.id, "outline": outline, "content": content}
            )
        found = [whole for id in touched if (whole := assemble(known[id].values()))]
        if rows:
            connection.execute(spans.insert(), rows)
            changes = Changes()
            _replace(connection, [whole.operation for whole in found], returning, changes)
            failed = [span for whole in found for span in whole.failed]
            occurrences.replace(connection, failed, returning, changes)
            changes.save(connection)
    return Stored([whole.operation for whole in found], len(rows), rejections)


def _replace(
    connection: sa.Connection, new: Sequence[Operation], returning: Sequence[str], changes: Changes
) -> None:
    for part in in_parts(returning):
        for body in connection.scalars(_SUMMARIES, {"ids": part}).all():
            changes.operation(Operation.model_validate_json(body), -1)
    for operation in new:
        changes.operation(operation, +1)
    if new:
        insert = database.insert(operations)
        derived = {name: insert.excluded[name] for name in ("started_at", "status", "body")}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["id"], set_=derived),
            [
                {"id": o.id, "started_at": o.started_at, "status": o.status, "body": body}
                for o in new
                for body in [o.model_dump_json(exclude_defaults=True)]
            ],
        )
