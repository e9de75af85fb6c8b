"""Reads operations and their steps from the store."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from ratchet.errors import BadInputError
from ratchet.store import database
from ratchet.store.database import in_parts
from ratchet.store.trace_tables import operations, spans
from ratchet.traces.ingest.assembly import assemble
from ratchet.traces.ingest.calls import protocol_of
from ratchet.traces.ingest.json_text import as_text
from ratchet.traces.ingest.span import Content, Span
from ratchet.traces.records import Operation, Step, Tokens, Trace


def load(operation: str) -> Trace:
    query = sa.select(spans.c.outline, spans.c.content).where(spans.c.operation == operation)
    with database.reading() as connection:
        rows = connection.execute(query).all() if operation.isprintable() else []
    whole = assemble(
        Span.model_validate_json(outline).but(content=Content.model_validate_json(content))
        for outline, content in rows
    )
    if whole is None:
        raise BadInputError(
            f"There is no operation {operation!r}. `ratchet traces list` shows the ids."
        )
    prompt = whole.asking.content.prompt if whole.asking and whole.asking.content else ""
    return Trace(operation=whole.operation, prompt=prompt, steps=tuple(map(_step, whole.steps)))


def newest_first(
    limit: int | None,
    *,
    status: str | None = None,
    behaviour: str | None = None,
    since: float | None = None,
    skip: int = 0,
) -> list[Operation]:
    query = sa.select(operations.c.body)
    if status:
        query = query.where(operations.c.status == status)
    if behaviour:
        query = query.where(operations.c.behaviour == behaviour)
    if since is not None:
        query = query.where(operations.c.started_at >= since)
    return selected(query.offset(skip or None).limit(limit))


def with_ids(ids: Sequence[str]) -> list[Operation]:
    """In the order of the ids."""
    queries = (sa.select(operations.c.body).where(operations.c.id.in_(p)) for p in in_parts(ids))
    found = {operation.id: operation for query in queries for operation in selected(query)}
    return [found[id] for id in ids if id in found]


def selected(query: sa.Select[str]) -> list[Operation]:
    """The operations whose bodies a query selects, newest first."""
    with database.reading() as connection:
        bodies = connection.scalars(
            query.order_by(operations.c.started_at.desc(), operations.c.id)
        ).all()
    return [Operation.model_validate_json(body) for body in bodies]


def latest_time() -> float:
    """When the newest operation began. Windows end there, so that an old export can be studied."""
    now = time.time()
    query = sa.select(sa.func.max(operations.c.started_at)).where(operations.c.started_at <= now)
    with database.reading() as connection:
        return float(connection.scalar(query) or now)


def _step(span: Span) -> Step:
    content = span.content or Content()
    step = Step(
        id=span.id,
        type="call_llm" if span.kind == "llm" else "call_tool",
        started_at=span.start,
        duration_ms=round((span.end - span.start) * 1000, 3),
        error=span.error,
    )
    if span.kind == "tool":
        return step.but(
            tool_name=span.tool_name,
            tool_call_id=span.tool_call_id,
            tool_input=content.input,
            tool_output=content.output,
            rebuilt=span.rebuilt,
        )
    return step.but(
        provider=span.provider,
        model=span.model,
        tokens=span.tokens or Tokens(),
        llm_response=as_text(content.output) or None,
        protocol=protocol_of(content.request, content.response, span.provider),
        request=content.request,
        response=content.response,
        messages=None if content.request else content.input,
    )
