"""Records errors as they arrive, matching each message the first time that it is seen."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from ratchet.fingerprint import fingerprint
from ratchet.store.database import in_parts
from ratchet.store.trace_tables import errors, messages
from ratchet.traces.ingest.span import Span
from ratchet.traces.patterns import catalogue
from ratchet.traces.records import Failure
from ratchet.traces.tallies import Changes

_AT = sa.bindparam("at", type_=sa.Double)
_COUNT = (
    messages.update()
    .where(messages.c.id == sa.bindparam("message"))
    .values(
        errors=messages.c.errors + sa.bindparam("more"),
        last_at=sa.case((messages.c.last_at < _AT, _AT), else_=messages.c.last_at),
    )
)


def bucket_of(failure: Failure) -> str:
    """Errors with one fingerprint, from one provider or tool, share a bucket."""
    source = f"{failure.provider}\n{failure.tool_name}"
    if not failure.message:
        source += f"\n{failure.error_type}"
    mark = fingerprint(failure.message, failure.status_code)
    return f"{mark}-{hashlib.sha256(source.encode()).hexdigest()[:6]}"


def replace(
    connection: sa.Connection, failed: Sequence[Span], returning: Sequence[str], changes: Changes
) -> None:
    """Record the errors of `failed`, in place of those that the `returning` operations had."""
    more, latest = Counter[int](), dict[int, float]()
    for part in in_parts(returning):
        theirs = errors.c.operation.in_(part)
        joined = errors.join(messages, messages.c.id == errors.c.message)
        query = sa.select(errors.c.message, errors.c.at, messages.c.pattern).select_from(joined)
        if old := connection.execute(query.where(theirs)).all():
            connection.execute(errors.delete().where(theirs))
        for message, at, pattern in old:
            more[message] -= 1
            changes.error(at, pattern, -1)

    ids = {error: _id_of(error) for error in {span.error for span in failed if span.error}}
    pattern_of = _register(connection, {message: error for error, message in ids.items()})
    rows = []
    for span in failed:
        if span.error:
            message = ids[span.error]
            more[message] += 1
            latest[message] = max(span.end, latest.get(message, 0))
            changes.error(span.end, pattern_of[message], +1)
            rows.append(
                {"operation": span.operation, "step": span.id, "at": span.end, "message": message}
            )
    if rows:
        connection.execute(errors.insert(), rows)
    if counts := [{"message": m, "more": n, "at": latest.get(m, 0)} for m, n in more.items() if n]:
        connection.execute(_COUNT, counts)
    for gone in in_parts([message for message, change in more.items() if change < 0]):
        connection.execute(messages.delete().where(messages.c.id.in_(gone), messages.c.errors == 0))


def _register(connection: sa.Connection, failures: dict[int, Failure]) -> dict[int, str]:
    """The pattern of each message. New messages are matched and stored."""
    pattern_of: dict[int, str] = {}
    for part in in_parts(list(failures)):
        known = sa.select(messages.c.id, messages.c.pattern).where(messages.c.id.in_(part))
        pattern_of |= {row.id: row.pattern for row in connection.execute(known)}
    if new := {id: failure for id, failure in failures.items() if id not in pattern_of}:
        matcher, rows = catalogue.matcher(connection), []
        for id, failure in new.items():
            pattern_of[id] = pattern.id if (pattern := matcher.match(failure)) else ""
            row = {"id": id, "bucket": bucket_of(failure), "pattern": pattern_of[id]}
            rows.append(row | {"errors": 0, "last_at": 0, "body": failure.model_dump_json()})
        connection.execute(messages.insert(), rows)
    return pattern_of


def _id_of(failure: Failure) -> int:
    return int.from_bytes(hashlib.sha256(failure.model_dump_json().encode()).digest()[:8]) >> 1
