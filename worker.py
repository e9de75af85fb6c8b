"""The `ratchet-worker` process: registers every workflow and activity, and polls for work."""

import asyncio
import importlib
import logging
import pkgutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import timedelta
from types import ModuleType
from typing import Annotated

import typer
from temporalio.client import Client
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

import activities
import workflows
from activities.step import HEARTBEAT, QUEUES, STEPS, Queue, queue_name
from console import endings
from console.output import run_app
from console.root import version
from console.stack.connection import connect_patiently
from ratchet.errors import BadInputError
from ratchet.machine import machine
from ratchet.store import database, ledger

_SLOTS: dict[Queue, int] = {"control": 32, "model": 256, "render": 8, "git": 8}

app = typer.Typer(add_completion=False)

RUNNER = SandboxedWorkflowRunner(
    SandboxRestrictions.default.with_passthrough_modules("activities", "ratchet", "pydantic")
)


def _modules(package: ModuleType) -> list[ModuleType]:
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(module.name) for module in found]


def all_workflows() -> list[type]:
    members = (member for module in _modules(workflows) for member in vars(module).values())
    classes = (member for member in members if isinstance(member, type))
    return list({cls: None for cls in classes if "__temporal_workflow_definition" in vars(cls)})


def _worker(client: Client, queue: Queue, grace: float) -> Worker:
    return Worker(
        client,
        task_queue=queue_name(machine().task_queue, queue),
        build_id=version(),  # by default it is a hash of every loaded module, which takes a second
        workflows=all_workflows() if queue == "control" else [],
        workflow_runner=RUNNER,
        activities=[step for step, its_queue in STEPS.items() if its_queue == queue],
        max_concurrent_activities=_SLOTS[queue],
        max_heartbeat_throttle_interval=2 * HEARTBEAT,
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        graceful_shutdown_timeout=timedelta(seconds=grace),
    )


async def _serve(queues: list[Queue], grace: float) -> None:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(64))
    _modules(activities)
    if "model" in queues:  # the default SDK loads while the first job is still being started
        loop.run_in_executor(None, importlib.import_module, "ratchet.models.anthropic_protocol")
    client = await connect_patiently()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stopped.set)
    workers = [_worker(client, queue, grace) for queue in queues]
    async with AsyncExitStack() as running:
        for worker in workers:
            await running.enter_async_context(worker)
        if "control" in queues:
            running.callback(asyncio.create_task(endings.watch(client)).cancel)
        logging.info("Serving %s", ", ".join(worker.task_queue for worker in workers))
        await stopped.wait()
        ledger.closing.set()
        logging.info("Stopping, once the work in flight is done")
        await asyncio.gather(*(worker.shutdown() for worker in workers))


@app.command()
def serve(
    queue: Annotated[
        list[str] | None, typer.Option(help=f"One of {', '.join(QUEUES)}. Repeat it; default: all.")
    ] = None,
    grace: Annotated[
        float, typer.Option(min=0, help="Seconds that work in flight gets after SIGTERM.")
    ] = 30,
) -> None:
    """Do the work of Skill Ratchet's jobs, for the Temporal cluster at TEMPORAL_ADDRESS.

    Example: ratchet-worker --queue model --queue render
    """
    if unknown := set(queue or ()) - set(QUEUES):
        raise BadInputError(f"There is no queue {unknown.pop()!r}. Use {', '.join(QUEUES)}.")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("httpx2").setLevel(logging.WARNING)
    database.engine()
    asyncio.run(_serve([known for known in QUEUES if not queue or known in queue], grace))


def main() -> None:
    run_app(app)


if __name__ == "__main__":
    main()
