"""Jobs: each one's last saved status and its log."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from ratchet.control.status import Amount, Event, Status
from ratchet.errors import BadInputError
from ratchet.record import Record
from ratchet.store import database
from ratchet.store.records import Shelf
from ratchet.store.tables import jobs

events = Shelf("event", Event)


class Job(Record):
    id: str
    kind: str
    subject: str
    """What the job works on. Commands find a subject's unfinished job by it."""
    created_at: float
    updated_at: float
    status: Status
    cost_usd: float | None
    """None if some model's price is unknown."""
    tokens: int


def new_id(name: str) -> str:
    """A readable id that no job has, and that is also a valid branch name."""
    slug = "-".join("".join(c if c.isalnum() else " " for c in name.lower()).split())[:40]
    job = f"{slug or 'job'}-{time.strftime('%Y%m%d')}-{secrets.token_hex(2)}"
    return new_id(name) if _select(jobs.c.id == job) else job


def create(kind: str, subject: str, status: Status) -> None:
    row = {"id": status.id, "kind": kind, "subject": subject, "created_at": time.time()}
    with database.writing() as connection:
        connection.execute(database.insert(jobs).on_conflict_do_nothing(), row | _columns(status))


def save(status: Status, log: Sequence[Event] = ()) -> Amount:
    """Save a workflow's status unless a newer one is there, and return the spending so far."""
    this = jobs.c.id == status.id
    with database.writing() as connection:
        newer = jobs.update().where(this, jobs.c.version < status.version)
        connection.execute(newer.values(_columns(status)))
        events.add(status.id, *log, within=connection)
        row = connection.execute(sa.select(jobs.c.spent_usd, jobs.c.spent_tokens).where(this)).one()
    return Amount(usd=row.spent_usd, tokens=row.spent_tokens)


def get(job: str) -> Job:
    if not (found := _select(jobs.c.id == job)):
        raise BadInputError(f"There is no job {job!r}. `ratchet list` shows the ids.")
    return found[0]


def newest_first(kind: str | None = None, most: int | None = None) -> list[Job]:
    return _select(jobs.c.kind == kind if kind else sa.true(), most)


def not_finished() -> list[Job]:
    return _select(jobs.c.state != "finished")


def unfinished(kind: str, subject: str) -> Job | None:
    found = _select(
        (jobs.c.kind == kind) & (jobs.c.subject == subject) & (jobs.c.state != "finished")
    )
    return found[0] if found else None


def running() -> list[Job]:
    return _select(jobs.c.state == "running")


def _columns(status: Status) -> dict[str, Any]:
    return {
        "updated_at": time.time(),
        "state": status.state,
        "version": status.version,
        "status": status.model_dump_json(),
        "may_spend": status.may_spend,
        "limit_usd": status.limit.usd,
        "limit_tokens": status.limit.tokens,
    }


def _select(condition: sa.ColumnElement[bool], most: int | None = None) -> list[Job]:
    with database.reading() as connection:
        rows = connection.execute(
            sa.select(jobs).where(condition).order_by(jobs.c.created_at.desc()).limit(most)
        ).all()
    return [
        Job(
            id=row.id,
            kind=row.kind,
            subject=row.subject,
            created_at=row.created_at,
            updated_at=row.updated_at,
            status=Status.model_validate_json(row.status),
            cost_usd=None if row.unpriced_calls else row.spent_usd,
            tokens=row.spent_tokens,
        )
        for row in rows
    ]
