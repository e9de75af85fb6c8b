"""Records the end of jobs whose workflow was terminated, and so could not say so itself."""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError

from ratchet.control.status import Event
from ratchet.store import jobs

_GOING = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)
_CHECK_SECONDS = 5


async def watch(client: Client) -> None:
    """Runs beside a worker, for ever."""
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        try:
            for job in await asyncio.to_thread(jobs.not_finished):
                await notice(client, job.id)
        except Exception as error:  # the store may be back at the next look
            logging.warning("Cannot look for terminated jobs: %s", error)


async def notice(client: Client, job: str) -> None:
    with suppress(RPCError):
        described = await client.get_workflow_handle(job).describe(rpc_timeout=timedelta(seconds=3))
        if described.status and described.status not in _GOING:
            how = described.status.name.lower().replace("_", " ")
            await asyncio.to_thread(record, job, f"its workflow ended as {how}", "Temporal")


def record(job: str, reason: str, by: str) -> None:
    status = jobs.get(job).status
    if status.state != "finished":
        event = Event(id="ended", at=time.time(), kind="order", text=f"end ({reason})", by=by)
        # Beyond any save that was on its way when the workflow ended.
        jobs.save(status.ended("cancelled", reason).but(version=status.version + 2), [event])
