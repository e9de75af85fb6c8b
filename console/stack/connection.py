"""The way to Temporal: the user's cluster if an address is set, else the embedded stack."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from console.output import Output
from console.stack import embedded
from console.stack.state import Stack, workflow_link
from ratchet.errors import BadInputError
from workflows.converter import DATA_CONVERTER

_WORKER_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Connection:
    client: Client
    ui: str | None
    """The embedded stack's Temporal UI. None on the user's own cluster."""

    def link(self, job: str) -> str | None:
        return self.ui and workflow_link(self.ui, job)


def cluster() -> dict[str, Any] | None:
    """The options from Temporal's usual variables and profile, if they name an address."""
    options = dict(ClientConfig.load_client_connect_config())
    return options if options.get("target_host") else None


async def connect(output: Output, variables: Iterable[str] = ()) -> Connection:
    """`variables` are those that the embedded worker needs for this command's job."""
    return await _connection(lambda: embedded.join(output, variables))


async def reach(output: Output, variables: Collection[str] = ()) -> Connection:
    """As `connect`, for a command that starts no job of its own."""
    return await _connection(lambda: embedded.reach(output, variables))


async def _connection(embedded_stack: Callable[[], Stack]) -> Connection:
    if options := cluster():
        return Connection(await _client(options), None)
    stack = embedded_stack()
    return Connection(await _client({"target_host": stack.address}, lazy=True), stack.ui)


async def connect_patiently() -> Client:
    """For a worker, which may start before its server."""
    if not (options := cluster()):
        raise BadInputError("Set TEMPORAL_ADDRESS to the cluster that this worker is to serve.")
    for tries in range(_WORKER_WAIT_SECONDS * 5):
        try:
            return await _client(options)
        except BadInputError as error:
            if tries == 25:
                logging.warning("%s Still trying.", error)
            await asyncio.sleep(0.2)
    return await _client(options)


async def _client(options: dict[str, Any], lazy: bool = False) -> Client:
    try:
        return await Client.connect(**options, data_converter=DATA_CONVERTER, lazy=lazy)
    except ValueError as error:
        raise BadInputError(f"Write TEMPORAL_ADDRESS as HOST:PORT: {error}.") from error
    except RuntimeError as error:
        cause = str(error).rpartition("message: ")[2].strip('" })')[:200]
        raise BadInputError(
            f"Cannot reach Temporal at {options['target_host']} (TEMPORAL_ADDRESS): {cause}."
        ) from error
