"""The embedded Temporal dev server: its command, its namespace and its schedules."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from google.protobuf.duration_pb2 import Duration
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice.v1 import UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from console.stack.state import Stack
from ratchet import toolchain
from ratchet.machine import machine
from workflows.visibility import ATTRIBUTES

_RETENTION = timedelta(days=365)


def command(stack: Stack) -> list[str]:
    words = [str(toolchain.require("temporal")), "server", "start-dev", "--ip", "127.0.0.1"]
    words += ["--port", str(stack.port), "--ui-port", str(stack.ui_port)]
    words += ["--db-filename", str(machine().home / "temporal.db"), "--log-level", "error"]
    words += ["--sqlite-pragma", "journal_mode=WAL"]
    # The dev server has one shard, which by default looks for new tasks only 20 times a second.
    words += ["--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"]
    for key in ATTRIBUTES:
        words += ["--search-attribute", f"{key.name}={key.indexed_value_type.name.title()}"]
    return words


async def prepare(stack: Stack, is_alive: Callable[[], bool]) -> bool:
    """Wait for the server, and have it keep histories for longer than a day. False if it died."""
    retention = Duration(seconds=int(_RETENTION.total_seconds()))
    config = NamespaceConfig(workflow_execution_retention_ttl=retention)
    while is_alive():
        with suppress(RuntimeError, RPCError):
            client = await Client.connect(stack.address)
            request = UpdateNamespaceRequest(namespace="default", config=config)
            await client.workflow_service.update_namespace(request)
            return is_alive()
        await asyncio.sleep(0.05)
    return False


async def may_have_schedules(stack: Stack) -> bool:
    with suppress(RuntimeError, RPCError):
        client = await Client.connect(stack.address)
        return bool([schedule async for schedule in await client.list_schedules()])
    return True
