"""Finds a subject's unfinished job or makes one, and sets its workflow going."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from filelock import FileLock, Timeout
from temporalio.common import SearchAttributePair, TypedSearchAttributes, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from console import endings
from console.jobs import operator, send
from console.output import Output
from console.stack.connection import Connection
from ratchet.control.orders import Order
from ratchet.machine import machine
from ratchet.settings import Project
from ratchet.store import jobs
from ratchet.templates import dollars
from workflows.visibility import ATTRIBUTES, HOW_TO_STEER

_PATIENCE = 2


@contextmanager
def lock(subject: str, output: Output) -> Iterator[None]:
    """Held from looking for an unfinished job to making one, so that two commands share one."""
    name = hashlib.sha256(os.fsencode(subject)).hexdigest()[:16]
    turn = FileLock(machine().folder("locks") / name)
    try:
        held = turn.acquire(timeout=_PATIENCE)
    except Timeout:
        output.say("Waiting for another command that is starting the same job. It may be asking.")
        held = turn.acquire()
    with held:
        yield


async def one_job(
    connection: Connection,
    kind: str,
    subject: str,
    create: Callable[[], str],
    project: Project,
    output: Output,
    fits: Callable[[jobs.Job], bool] = lambda _: True,
) -> jobs.Job:
    """The subject's unfinished job if it fits, or else the one that `create` stores."""
    with lock(subject, output):
        earlier = await unfinished(connection, kind, subject)
        if earlier and fits(earlier):
            await attach(connection, earlier, project, output)
            return earlier
        job = jobs.get(create())
    output.say(f"Started {job.id}.")
    return job


async def unfinished(connection: Connection, kind: str, subject: str) -> jobs.Job | None:
    """The subject's unfinished job, unless Temporal has ended it behind the store's back."""
    if job := jobs.unfinished(kind, subject):
        await endings.notice(connection.client, job.id)
    return jobs.unfinished(kind, subject)


async def attach(
    connection: Connection, job: jobs.Job, project: Project | None, output: Output
) -> None:
    """Say that the command goes on with a job. Of its options, only a higher budget applies."""
    output.say(
        f"Going on with {job.id}, under the settings that it started with."
        f" `ratchet cancel {job.id}` makes room for a new one."
    )
    has, given = job.status.budget, project.flags if project else {}
    usd, tokens = given.get("budget_usd", has.usd), given.get("budget_tokens", has.tokens)
    if (usd, tokens) == (has.usd, has.tokens):
        return
    if job.status.version and usd >= has.usd and tokens >= has.tokens:
        await send(connection, job.id, "budget", Order(by=operator(), usd=usd, tokens=tokens))
    else:
        output.warn(f"Its budget stays at {dollars(has.usd)} and {has.tokens:,} tokens.")


async def go_on(
    connection: Connection, workflow: str, job: str, argument: Any, summary: str
) -> None:
    """Set a job going, whether it is new or paused. One that waits for approval still waits."""
    await _start(connection, workflow, job, argument, summary)
    status = jobs.get(job).status
    if status.state == "paused" and not status.awaits_approval:
        await send(connection, job, "resume", Order(by=operator()))


async def _start(
    connection: Connection, workflow: str, job: str, argument: Any, summary: str
) -> None:
    """Start the job's workflow, unless it has been started before."""
    status = jobs.get(job).status
    pairs = [SearchAttributePair(key, value(status)) for key, value in ATTRIBUTES.items()]
    begin = partial(
        connection.client.start_workflow,
        workflow,
        argument,
        id=job,
        task_queue=machine().task_queue,
        id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
        static_summary=summary,
        static_details=HOW_TO_STEER,
    )
    with suppress(WorkflowAlreadyStartedError):
        try:
            await begin(search_attributes=TypedSearchAttributes(pairs))
        except RPCError as error:
            if error.status != RPCStatusCode.INVALID_ARGUMENT:
                raise
            await begin()  # the user's cluster need not have our attributes
