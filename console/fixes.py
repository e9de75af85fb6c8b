"""Starts a run of fixes or attaches to the unfinished one, and shows the queue."""

import asyncio
from collections.abc import Sequence
from typing import Any

from console import jobs as job_client
from console import launching
from console.output import Output
from console.progress import status_fields
from console.stack.connection import cluster, connect
from ratchet.settings import Project
from ratchet.store import jobs
from ratchet.templates import dollars
from ratchet.text import clip, counted
from ratchet.traces.fix import merges, queue, records, spec
from ratchet.traces.replay.agent import Agent


def check(project: Project) -> tuple[str, ...]:
    """Refuse a bad set-up before a job is made. Returns the variables that its worker needs."""
    agent = Agent.of(project)
    agent.settings.require("command", "test_command")
    if cluster() is None:
        project.settings.models.editor.require_variables()
        agent.require("command", "test_command")
    return spec.variables(project)


def run(project: Project, only: Sequence[str], detach: bool, output: Output) -> jobs.Job:
    return asyncio.run(_run(project, tuple(only), detach, output))


def tell(job: jobs.Job, output: Output) -> None:
    started = spec.spec_of(job.id)
    ours = [fix for fix in records.progress.all(job.subject) if fix.job == job.id]
    model = started.settings.models.editor
    fields = {"repo": started.repository, "model": model.model, "fixes": list(map(row_of, ours))}
    output.row(status_fields(job) | fields)
    if outcome := job.status.outcome:
        output.say(": ".join(filter(None, [outcome.replace("_", " "), job.status.reason])), "bold")
        output.say(f"Model: {model.label}. Cost: {dollars(job.cost_usd)}.")


def row_of(fix: records.Progress) -> dict[str, Any]:
    return {
        "target": fix.id,
        "fix_status": fix.status,
        "branch": fix.branch,
        "draft": fix.draft,
        "pull_request": fix.pull_request,
        "pull_request_file": fix.file,
        "waiting": fix.waiting,
    }


def show_queue(project: Project, output: Output) -> None:
    agent = Agent.of(project)
    for news in merges.notice(agent):
        output.say(news)
    lines = []
    for entry in queue.entries(agent):
        target = entry.target
        fix = (entry.progress or records.Progress(id=target.id, job="")).but(status=entry.status)
        more = {"kind": target.kind, "title": target.title, "reopened": entry.reopened}
        output.row(row_of(fix) | more | {"operations": [t.operation.id for t in entry.samples]})
        status = "reopened" if entry.reopened else fix.status.replace("_", " ")
        where = fix.pull_request or fix.branch or clip(target.title, 60)
        lines.append((target.id, "waits" if fix.waiting else status, target.occurrences, where))
    if not lines:
        output.say("There is nothing to fix. `ratchet inspect` looks for harness bugs.")
    elif not output.as_json:
        output.table(("TARGET", "STATUS", "SEEN", ""), lines)
        kept = records.corpus.count(agent.identity)
        output.say(f"The regression corpus holds {counted(kept, 'operation')}.")


async def _run(project: Project, only: tuple[str, ...], detach: bool, output: Output) -> jobs.Job:
    agent, variables = Agent.of(project), check(project)
    queue.due(agent, only)  # refuses an unknown target before a job is made
    connection = await connect(output, variables)

    def create() -> str:
        if dirty := agent.repository.uncommitted(agent.folder):
            output.warn(f"Fixes start from the last commit, without your changes to {dirty[0]}.")
        return spec.create(project, only)

    job = await launching.one_job(connection, spec.KIND, agent.identity, create, project, output)
    await launching.go_on(connection, "Fix", job.id, spec.run_of(job.id), f"Mend {agent.identity}")
    return jobs.get(job.id) if detach else await job_client.follow(connection, job.id, output)
