"""Starts a job that drafts cases, or goes on with one, and writes its file."""

from functools import partial
from pathlib import Path

from console import jobs as job_client
from console import launching
from console.output import Output
from console.stack.connection import cluster, connect
from ratchet.cases import drafting
from ratchet.cases.drafting import Brief, briefs, drafts
from ratchet.control.status import Amount, Status
from ratchet.settings import FILE_NAME, Project, Settings
from ratchet.store import jobs
from ratchet.templates import dollars
from ratchet.text import counted
from workflows.drafting import Drafting

_KIND = "draft"


async def draft(brief: Brief, project: Project, file: Path, output: Output) -> int:
    """Returns the exit status."""
    if cluster() is None:
        brief.role.require_variables()
    connection = await connect(output, brief.role.variables)
    create = partial(_create, brief, project.settings, file)
    job = _undelivered(file) or await launching.one_job(
        connection, _KIND, str(file), create, project, output
    )
    order = Drafting(status=job.status, rules=project.settings.rules())
    await launching.go_on(connection, "Drafting", job.id, order, "Draft cases")
    job = await job_client.follow(connection, job.id, output)
    if (written := drafts.find(job.id, "drafts")) is None:
        return 1
    for problem in written.problems:
        output.warn(problem)
    role = briefs.get(job.id, "brief").role
    if written.cases:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as opened:
            opened.write(drafting.as_yaml(written.cases, role))
    drafts.replace(job.id, written.but(delivered=True))
    fields = {"id": job.id, "cases": len(written.cases), "cost_usd": job.cost_usd}
    told = (
        f"{role.label} wrote {counted(len(written.cases), 'new case')} for {dollars(job.cost_usd)}."
    )
    if written.cases:
        told += f" Review {file}, then add it to the skill's `cases` in {FILE_NAME}."
    output.row(fields | {"model": role.model, "file": file if written.cases else None}, told)
    return int(not written.cases)


def _undelivered(file: Path) -> jobs.Job | None:
    """A job for this file that finished after its terminal was closed."""
    for job in jobs.newest_first(_KIND):
        written = drafts.find(job.id, "drafts") if job.subject == str(file) else None
        if written and not written.delivered:
            return job
    return None


def _create(brief: Brief, settings: Settings, file: Path) -> str:
    budget = Amount(usd=settings.budget_usd, tokens=settings.budget_tokens)
    status = Status(id=jobs.new_id(_KIND), budget=budget, variables=tuple(brief.role.variables))
    briefs.add(status.id, brief)
    jobs.create(_KIND, str(file), status)
    return status.id
