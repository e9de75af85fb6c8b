"""Records histories for test_replay.py: `python -m tests.workflows.record`.

It adds the workflow types that this version lacks. None is replaced: such jobs may be running.
"""

import asyncio
import getpass
import gzip
import re
import socket
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from google.protobuf.message import Message
from temporalio.client import Client

from benchmarks.orchestration.rig import rig
from console.root import version
from console.stack import state
from ratchet.store import jobs
from tests.support.cli import eventually
from tests.support.forges import GitHubStandIn
from tests.support.models import StandIn
from tests.support.projects import appliance_project
from tests.support.skills import page
from tests.workflows import test_mending

HISTORIES = Path(__file__).with_name("histories")
_EACH = 4  # histories of one workflow type


def exercise(cli, model, forge, folder):
    """Run each kind of job, and a campaign through operators' orders."""

    def run(*arguments, cwd=None):
        print("ratchet", *arguments)
        ran = cli(*arguments, "--json", cwd=cwd, **forge.variables)
        if ran.status > 1:
            print(ran.err, file=sys.stderr)
        return ran

    def await_end(job):
        eventually(lambda: jobs.get(job).status.state == "finished")

    repo = appliance_project(folder / "one", model, ("kettle", "toaster"), forge=forge.settings())
    forge.adopt(repo)
    forge.fail_after_creating = 1
    key, model.key = model.key, "another"  # a refused key pauses a campaign
    run("cancel", cancelled := run("run", cwd=repo).row["id"])
    await_end(cancelled)
    job = run("run", "--approval", cwd=repo).row["id"]
    model.key = key
    run("escalate", job, "--note", "Keep the headings")
    run("budget", job, "--usd", 40)
    run("run", cwd=repo)
    run("approve", job)
    await_end(job)
    run("eval", "--base", f"ratchet/{job}", cwd=repo)
    run("cases", "draft", "--count", 2, cwd=repo)
    run("refine", "A short guide to descaling a kettle", "--yes", "--model", "offline", cwd=repo)
    examples = {"notes/roots.md": page(test_mending.ROOT.replace("sqrt", "root"))}
    examples["manual/roots.md"] = page(test_mending.ROOT)
    broken = test_mending.project(folder / "two", model, examples, references=["manual"])
    run("check", "--fix", cwd=broken)
    run("demo", "evolve")
    schedule = run("schedule", "create", "campaign", cwd=repo).row["id"]
    run("schedule", "trigger", schedule)


def scrub(message: Message, private: dict[str, str]) -> None:
    """Take this machine's names out of every text and payload."""
    for field, value in message.ListFields():
        if field.name in ("identity", "stack_trace"):
            message.ClearField(field.name)
        elif isinstance(value, str | bytes):
            text = value.decode("latin-1") if isinstance(value, bytes) else value
            for pattern, stand_in in private.items():
                text = re.sub(pattern, stand_in, text)
            setattr(
                message, field.name, text.encode("latin-1") if isinstance(value, bytes) else text
            )
        elif field.message_type:
            parts = value.values() if isinstance(value, Mapping) else value
            for part in [value] if isinstance(value, Message) else parts:
                if isinstance(part, Message):
                    scrub(part, private)


async def save(address, private):
    client, kinds, folder = await Client.connect(address), {}, HISTORIES / version()
    ended = "WorkflowType = 'Scheduled' AND ExecutionStatus != 'Running'"
    async with asyncio.timeout(120):
        while not (await client.count_workflows(ended)).count:
            await asyncio.sleep(0.2)
    async for history in client.list_workflows().map_histories():
        started = history.events[0].workflow_execution_started_event_attributes
        kinds.setdefault(started.workflow_type.name, []).append(history)
    folder.mkdir(parents=True, exist_ok=True)
    kinds = {kind: found for kind, found in kinds.items() if not any(folder.glob(f"{kind}-*"))}
    for kind, histories in kinds.items():
        for number, history in enumerate(histories[-_EACH:], 1):
            for event in history.events:
                scrub(event, private)
            # Workflows derive their children's ids from their own, so the name keeps it.
            name = f"{kind}-{number}@{history.workflow_id.replace('/', '+')}.json.gz"
            (folder / name).write_bytes(gzip.compress(history.to_json().encode(), mtime=0))
    print(f"Recorded {', '.join(sorted(kinds)) or 'nothing new'}.")


def main():
    with (
        rig() as bench,
        closing(StandIn()) as model,
        GitHubStandIn(bench.folder / "forge") as forge,
    ):
        exercise(bench.cli, model, forge, bench.folder)
        places = (bench.folder, Path(__file__).parents[2], sys.prefix, Path.home())
        private = {re.escape(str(place)) + r"\b": "/scratch" for place in places}
        private[rf"({re.escape(getpass.getuser())}|\d+)@{re.escape(socket.gethostname())}"] = (
            "op@host"
        )
        asyncio.run(save(state.read().address, private))


if __name__ == "__main__":
    main()
