"""Sends a job orders, and follows it to its end."""

import asyncio
import getpass
import signal
import socket
import sys
import time
from contextlib import suppress
from datetime import timedelta

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.service import RPCError, RPCStatusCode

from console import endings
from console.output import Output
from console.progress import Watcher
from console.stack import state
from console.stack.connection import Connection
from ratchet.control import orders
from ratchet.control.orders import Order, Verb
from ratchet.errors import BadInputError
from ratchet.machine import machine
from ratchet.store import jobs

_POLL_SECONDS = 0.1
_CHECK_SECONDS = 5
_ANSWER_SECONDS = 15
_UNSERVED_SECONDS = 30
_RPC_PATIENCE = timedelta(seconds=3)


def operator() -> str:
    with suppress(KeyError, OSError):
        return f"{getpass.getuser()}@{socket.gethostname()}"
    return "an operator"


async def send(connection: Connection, job: str, verb: Verb, order: Order) -> bool:
    """Signal a job. Returns False if no worker has taken the order yet; Temporal keeps it."""
    seen = jobs.events.count(job)
    try:
        await connection.client.get_workflow_handle(job).signal(verb, order)
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise BadInputError(f"Temporal did not take the order: {error.message}") from error
        await endings.notice(connection.client, job)
        if verb != "cancel":
            raise BadInputError(f"Cannot {verb} {job}: its workflow is not running.") from error
        endings.record(job, "Temporal does not know its workflow", order.by)
        return True
    asked, deadline = orders.describe(verb, order), time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        for event in jobs.events.all(job, skip=seen):
            if event.by == order.by and event.text.startswith(asked):
                if event.kind == "refusal":
                    raise BadInputError(f"{job}: {event.text}.")
                return True
        await asyncio.sleep(_POLL_SECONDS)
    return False


async def follow(connection: Connection, job: str, output: Output) -> jobs.Job:
    """Show progress until the job finishes or, with no terminal, pauses for a person.

    Ctrl-C pauses the job.
    """
    interrupted, checked_at = asyncio.Event(), time.monotonic()
    warn_at = checked_at + (_UNSERVED_SECONDS if connection.ui else 0)
    with suppress(RuntimeError, ValueError):  # only the main thread gets signals
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, interrupted.set)
    with Watcher(job, output) as watcher:
        while (latest := watcher.look()).status.state != "finished":
            if latest.status.needs_operator and not sys.stdin.isatty():
                break
            if interrupted.is_set():
                asyncio.get_running_loop().remove_signal_handler(signal.SIGINT)
                with suppress(BadInputError):  # it may be paused already
                    await send(connection, job, "pause", Order(by=operator()))
                output.say("Paused. The same command goes on from here.")
                return jobs.get(job)
            if time.monotonic() - checked_at > _CHECK_SECONDS:
                if connection.ui and state.has_ended():
                    output.warn("The embedded stack has ended. The same command goes on from here.")
                    break
                await endings.notice(connection.client, job)
                if latest.status.version == 0 and time.monotonic() > warn_at:
                    warn_at = time.monotonic() + _UNSERVED_SECONDS * 10
                    await _warn_if_unserved(connection, output)
                checked_at = time.monotonic()
            await asyncio.sleep(_POLL_SECONDS)
    return latest


async def _warn_if_unserved(connection: Connection, output: Output) -> None:
    client, queue = connection.client, machine().task_queue
    request = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
    )
    with suppress(RPCError):
        found = await client.workflow_service.describe_task_queue(request, timeout=_RPC_PATIENCE)
        if not found.pollers:
            log = state.folder() / "worker.log"
            remedy = f"See {log}." if connection.ui else "Start `ratchet-worker`."
            output.warn(f"No worker serves the task queue {queue}. {remedy}")
