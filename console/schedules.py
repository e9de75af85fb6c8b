"""Creates, lists, pauses and removes Temporal Schedules."""

import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionExecutionStartWorkflow,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleDescription,
    ScheduleHandle,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleSpec,
    WorkflowFailureError,
)
from temporalio.service import RPCError, RPCStatusCode

from console.output import Output
from console.stack.connection import cluster, connect
from ratchet.errors import BadInputError
from ratchet.machine import machine

if TYPE_CHECKING:
    from ratchet.schedules import Kind, Routine

CRON: dict["Kind", str] = {
    "inspection": "0 * * * *",
    "nightly": "30 3 * * *",
    "campaign": "0 5 * * 1",
}

_WORKFLOW = "Scheduled"
_CATCH_UP = timedelta(minutes=10)  # Temporal's own default would make up for a year of downtime


async def create(routine: "Routine", cron: str, time_zone: str, output: Output) -> None:
    client = (await connect(output, _check(routine))).client
    place = hashlib.sha256(routine.root.encode()).hexdigest()[:4]
    name = f"{routine.kind}-{routine.skill or Path(routine.root).name}-{place}"
    schedule = Schedule(
        ScheduleActionStartWorkflow(_WORKFLOW, routine, id=name, task_queue=machine().task_queue),
        ScheduleSpec(cron_expressions=[cron], time_zone_name=time_zone),
        SchedulePolicy(overlap=ScheduleOverlapPolicy.SKIP, catchup_window=_CATCH_UP),
    )
    memo = {"kind": routine.kind, "cron": cron, "time_zone": time_zone, "project": routine.root}
    try:
        handle = await client.create_schedule(name, schedule, memo=memo)
    except ScheduleAlreadyRunningError:
        raise BadInputError(
            f"{name} exists. `ratchet schedule remove {name}` makes room."
        ) from None
    except RPCError as error:
        if error.status != RPCStatusCode.INVALID_ARGUMENT:
            raise
        raise BadInputError(f"--cron {cron!r} in {time_zone!r}: {error.message}.") from error
    await _show(client, handle, output)


async def show_all(output: Output) -> None:
    client = (await connect(output)).client
    ours = [
        found.id
        async for found in await client.list_schedules()
        if found.schedule and getattr(found.schedule.action, "workflow", None) == _WORKFLOW
    ]
    for name in sorted(ours):
        with suppress(RPCError):  # the list lags behind a removal
            await _show(client, client.get_schedule_handle(name), output)
    if not ours:
        output.say("There are no schedules. `ratchet schedule create nightly` makes one.")


async def change(
    name: str, act: Callable[[ScheduleHandle], Awaitable[None]], done: str, output: Output
) -> None:
    handle = (await connect(output)).client.get_schedule_handle(name)
    unknown = f"There is no schedule {name!r}. `ratchet schedule list` shows the ids."
    try:
        if getattr((await handle.describe()).schedule.action, "workflow", None) != _WORKFLOW:
            raise BadInputError(unknown)  # another program's, on a shared cluster
        await act(handle)
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        raise BadInputError(unknown) from error
    output.row({"id": name, "state": done}, f"{name} is {done}.")


def _check(routine: "Routine") -> tuple[str, ...]:
    """Find bad settings now and not at night. Returns the variables that its worker needs."""
    from console import campaigns, fixes  # slow to import, and only `create` needs them
    from ratchet.campaign import snapshot

    project = routine.project()
    if routine.skill:
        taken = snapshot.take(project, routine.skill, snapshot.Selection(routine.full))
        campaigns.check_machine(taken.spec, taken.cases)
        return taken.variables
    if routine.kind == "nightly" and project.settings.agent.command:
        return fixes.check(project)
    if cluster() is None:
        project.settings.models.editor.require_variables()
    return tuple(project.settings.models.editor.variables)


async def _show(client: Client, handle: ScheduleHandle, output: Output) -> None:
    found = await handle.describe()
    state = "paused" if found.schedule.state.paused else "active"
    coming = found.info.next_action_times[:1] if state == "active" else []
    memo, last = await found.memo(), await _last_run(client, found)
    fields: dict[str, Any] = {"id": found.id, **memo, "state": state, "last_run": last}
    fields["next_run"] = coming[0].isoformat() if coming else None
    times = f"{memo['cron']} ({memo['time_zone']})"
    line = f"{found.id}  {state}  {times}  next: {fields['next_run'] or 'never'}"
    output.row(fields, "\n  ".join([line, *last]))


async def _last_run(client: Client, found: ScheduleDescription) -> list[str]:
    if found.info.running_actions:
        return ["running"]
    for result in found.info.recent_actions[-1:]:
        if isinstance(result.action, ScheduleActionExecutionStartWorkflow):
            handle = client.get_workflow_handle(result.action.workflow_id)
            with suppress(RPCError, WorkflowFailureError):
                ended = (await handle.describe()).close_time
                return list(await handle.result()) if ended else ["running"]
    return []
