"""Runs an inspection or a behaviour analysis, or goes on with the unfinished one."""

import asyncio
from typing import Literal

from console import jobs as job_client
from console import launching
from console.output import Output
from console.stack.connection import cluster, connect
from ratchet.settings import Project
from ratchet.store import jobs
from ratchet.traces.analysis import SUBJECTS, Analysis

Workflow = Literal["Inspection", "Behaviours"]


def run(workflow: Workflow, project: Project, output: Output, detach: bool = False) -> jobs.Job:
    return asyncio.run(_run(workflow, project, output, detach))


async def _run(workflow: Workflow, project: Project, output: Output, detach: bool) -> jobs.Job:
    kind, analysis = workflow.lower(), Analysis.of(project.settings)
    if cluster() is None:
        analysis.role.require_variables()
    connection = await connect(output, analysis.role.variables)

    def create() -> str:
        output.say(f"Model: {analysis.role.label}.")
        jobs.create(kind, SUBJECTS[kind], status := analysis.first_status(jobs.new_id(kind)))
        return status.id

    job = await launching.one_job(connection, kind, SUBJECTS[kind], create, project, output)
    await launching.go_on(connection, workflow, job.id, analysis, SUBJECTS[kind])
    return job if detach else await job_client.follow(connection, job.id, output)
