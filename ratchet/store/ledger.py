"""The ledger: every model call reserves its maximum before it starts, and is settled after.

A call is `open` while in flight, then `done`. One that was cut off or killed is `lost`: it may
have been billed, so its reservation goes on counting against the budget.
"""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar

import sqlalchemy as sa

from ratchet.errors import HeldError, NeedsOperatorError, TransientError
from ratchet.models.messages import Reply
from ratchet.record import Record
from ratchet.store import database
from ratchet.store.records import Shelf
from ratchet.store.tables import calls, jobs

_LONGEST_CALL_SECONDS = 900

closing = threading.Event()
"""Set when this process is stopping: a tool loop's next call is left to another worker."""

on_reply = ContextVar[Callable[[], None]]("on_reply", default=lambda: None)
"""Tells the running step that a new reply of its own is stored."""


class StoredReply(Record):
    id: str
    reply: Reply


replies = Shelf("reply", StoredReply)


class Claim(Record):
    """A call about to be made, with the most that it can cost."""

    job: str
    key: str
    role: str
    model: str
    usd: float | None
    tokens: int


class Spending(Record):
    """The finished calls of one role and model."""

    role: str
    model: str
    calls: int
    usd: float | None
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int


_JOB = (
    sa.select(
        jobs.c.may_spend,
        (jobs.c.limit_usd - jobs.c.spent_usd).label("usd"),
        (jobs.c.limit_tokens - jobs.c.spent_tokens).label("tokens"),
    )
    .where(jobs.c.id == sa.bindparam("job"))
    .with_for_update()
)
_UNSETTLED = sa.select(
    calls.c.id, calls.c.key, calls.c.state, calls.c.started_at, calls.c.usd, calls.c.tokens
).where(calls.c.job == sa.bindparam("job"), calls.c.state.in_(["open", "lost"]))
_UPDATE_CALL = calls.update().where(calls.c.id == sa.bindparam("call"))
_CHARGE = (
    jobs.update()
    .where(jobs.c.id == sa.bindparam("job"))
    .values(
        spent_usd=jobs.c.spent_usd + sa.bindparam("usd"),
        spent_tokens=jobs.c.spent_tokens + sa.bindparam("tokens"),
        unpriced_calls=jobs.c.unpriced_calls + sa.bindparam("unpriced"),
    )
)


def reserve(claim: Claim) -> int | None:
    """Open a call and return its id, or None if it must wait for calls in flight to settle."""
    if closing.is_set():
        raise TransientError("The worker was stopping.", retry_after=0.1)
    now = time.time()
    with database.writing() as connection:
        left = connection.execute(_JOB, {"job": claim.job}).one()
        if not left.may_spend:
            raise HeldError(f"{claim.job} is paused or stopping.")
        unsettled = connection.execute(_UNSETTLED, {"job": claim.job}).all()
        lost = [
            call
            for call in unsettled
            if call.state == "lost"
            or call.key == claim.key
            or call.started_at < now - _LONGEST_CALL_SECONDS
        ]
        for call in lost:
            if call.state == "open":
                connection.execute(_UPDATE_CALL, {"call": call.id, "state": "lost"})
        for others, final in ((lost, True), (unsettled, False)):
            usd = (claim.usd or 0) + sum(call.usd or 0 for call in others)
            tokens = claim.tokens + sum(call.tokens for call in others)
            if usd > left.usd or tokens > left.tokens:
                if not final:
                    return None
                unit, option = ("dollar", "--usd") if usd > left.usd else ("token", "--tokens")
                raise NeedsOperatorError(
                    f"the {unit} budget cannot cover the next model call;"
                    f" raise it with `ratchet budget {claim.job} {option} N`"
                )
        row = claim.model_dump() | {"state": "open", "started_at": now}
        return int(connection.execute(calls.insert().returning(calls.c.id), row).scalar_one())


def settle(call: int, claim: Claim, reply: Reply) -> None:
    """Charge what the call really cost and store its reply, both or neither."""
    usd, tokens = reply.usd, reply.usage.total
    charged = (claim.usd or 0) if usd is None else usd  # if unknown, it may be the maximum
    with database.writing() as connection:
        charge = {"job": claim.job, "usd": charged, "tokens": tokens, "unpriced": int(usd is None)}
        connection.execute(_CHARGE, charge)
        done = {"call": call, "state": "done", "usd": usd, "tokens": tokens}
        connection.execute(_UPDATE_CALL, done | reply.usage.model_dump())
        replies.add(claim.job, StoredReply(id=claim.key, reply=reply), within=connection)
    on_reply.get()()


def abandon(call: int, maybe_billed: bool) -> None:
    with database.writing() as connection:
        if maybe_billed:
            connection.execute(_UPDATE_CALL, {"call": call, "state": "lost"})
        else:
            connection.execute(calls.delete().where(calls.c.id == call))


def spending(job: str) -> list[Spending]:
    counts = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    query = (
        sa.select(
            calls.c.role,
            calls.c.model,
            sa.func.count().label("calls"),
            sa.func.sum(calls.c.usd).label("usd"),
            *(sa.func.sum(calls.c[name]).label(name) for name in counts),
        )
        .where(calls.c.job == job, calls.c.state == "done")
        .group_by(calls.c.role, calls.c.model)
        .order_by(calls.c.role, calls.c.model)
    )
    with database.reading() as connection:
        return [Spending.model_validate(row._asdict()) for row in connection.execute(query)]
