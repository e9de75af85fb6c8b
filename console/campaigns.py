"""Starts a campaign or attaches to the unfinished one, and tells how it ended."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from console import jobs as job_client
from console import launching
from console.output import Output
from console.progress import status_fields
from console.stack.connection import Connection, cluster, connect
from ratchet.campaign import estimate, needs, revision, snapshot
from ratchet.campaign.result import Result, published_branch, results, revisions, what_was_checked
from ratchet.campaign.snapshot import Selection, Snapshot
from ratchet.campaign.spec import Spec, spec_of
from ratchet.campaign.state import Campaign
from ratchet.cases.case import Case, cases
from ratchet.git import publisher
from ratchet.git.repository import Repository
from ratchet.settings import Project
from ratchet.store import jobs
from ratchet.templates import dollars, percent
from ratchet.text import counted

KIND = "campaign"


@dataclass(frozen=True)
class Launch:
    project: Project
    skill: str
    selection: Selection = Selection()
    dry_run: bool = False
    detach: bool = False
    show_diff: bool = False


def run(launch: Launch, output: Output) -> int:
    """Returns the exit status."""
    return asyncio.run(_run(launch, output))


def revise(plan: revision.Plan, detach: bool, output: Output) -> int:
    return asyncio.run(_revise(plan, detach, output))


def check_machine(spec: Spec, its_cases: Sequence[Case]) -> None:
    """What the embedded worker will need. On a cluster, workers check their own machines."""
    if cluster() is None:
        needs.of_campaign(spec, its_cases).require()


def announce(taken: Snapshot, output: Output) -> None:
    spec, cost = taken.spec, estimate.one_round(taken)
    for warning in taken.warnings:
        output.warn(warning)
    split = spec.split
    output.say(
        f"{spec.skill_name}: {counted(len(split.everything), 'case')}, {len(split.sample)} in a"
        f" round and {len(split.held_out)} held out. Model: {spec.generator_label}."
    )
    output.say(f"A round takes {cost}. The budget is {dollars(spec.settings.budget_usd)}.")


async def _run(launch: Launch, output: Output) -> int:
    repository = Repository.discover(launch.project.root)
    subject = snapshot.subject(repository.root, launch.skill)
    with launching.lock(subject, output):
        attached = None if launch.dry_run else await _attach(KIND, subject, launch.project, output)
        connection, job = attached or await _start(launch, repository, output)
    return await _see_through(connection, job, launch.detach, launch.show_diff, output)


async def _revise(plan: revision.Plan, detach: bool, output: Output) -> int:
    spec = plan.snapshot.spec
    subject = snapshot.subject(Path(spec.repository), spec.skill_name)
    with launching.lock(subject, output):
        if attached := await _attach(revision.KIND, subject, None, output):
            connection, job = attached
        else:
            check_machine(spec, plan.snapshot.cases)
            announce(plan.snapshot, output)
            connection, job = await connect(output, plan.snapshot.variables), plan.store()
            await _start_workflow(connection, spec, job)
    return await _see_through(connection, job, detach, False, output)


async def _see_through(
    connection: Connection, job: str, detach: bool, show_diff: bool, output: Output
) -> int:
    if link := connection.link(job):
        output.say(f"Temporal UI: {link}")
    latest = jobs.get(job) if detach else await job_client.follow(connection, job, output)
    result = results.find(job, job) if latest.status.state == "finished" else None
    _tell(latest, result, show_diff, connection, output)
    if result is None:
        return 0 if detach else 1
    if spec_of(job).dry_run:
        return int(result.base_pass_rate != 1)
    return int(result.outcome not in ("converged", "improved"))


async def _attach(
    kind: str, subject: str, project: Project | None, output: Output
) -> tuple[Connection, str] | None:
    if (job := jobs.unfinished(kind, subject)) is None:
        return None
    spec = spec_of(job.id)
    check_machine(spec, cases.all(job.id))
    connection = await connect(output, job.status.variables)
    if await launching.unfinished(connection, kind, subject) is None:
        return None
    await launching.attach(connection, job, project, output)
    await _start_workflow(connection, spec, job.id)
    return connection, job.id


async def _start(launch: Launch, repository: Repository, output: Output) -> tuple[Connection, str]:
    settings = launch.project.settings
    taken = snapshot.take(launch.project, launch.skill, launch.selection)
    taken = replace(taken, spec=taken.spec.but(dry_run=launch.dry_run))
    check_machine(taken.spec, taken.cases)
    announce(taken, output)
    tokens = publisher.token_variables(repository, settings.forge)
    if tokens and not publisher.forge_of(repository, settings.forge) and cluster() is None:
        output.warn(f"{tokens[0]} is not set, so a gain stays on a local branch, unpushed.")
    connection = await connect(output, taken.variables)
    job = taken.store("dry-run" if launch.dry_run else KIND).id
    await _start_workflow(connection, taken.spec, job)
    output.say(f"Started {job}.")
    return connection, job


async def _start_workflow(connection: Connection, spec: Spec, job: str) -> None:
    campaign = Campaign.starting(spec, jobs.get(job).status, revisions.find(job, "revision"))
    await launching.go_on(connection, "Campaign", job, campaign, f"Mend {spec.skill_name}")


def _tell(
    job: jobs.Job, result: Result | None, show_diff: bool, connection: Connection, output: Output
) -> None:
    spec = spec_of(job.id)
    changed = result is not None and result.tip != spec.base
    handover = result.handover if result else None
    output.row(
        status_fields(job)
        | {
            "repo": spec.repository,
            "branch": published_branch(job.id) if changed else None,
            "base_pass_rate": result and result.base_pass_rate,
            "final_pass_rate": result and result.final_pass_rate,
            "model": spec.generator_name,
            "pull_request": handover and handover.url,
            "pull_request_file": handover and handover.file,
            "temporal_ui": connection.link(job.id),
        }
    )
    if result is None:
        return
    if changed and show_diff:
        output.say()
        output.diff(Repository.discover(spec.repository).diff(spec.base.commit, result.tip.commit))
    rates = f"{percent(result.base_pass_rate)} before, {percent(result.final_pass_rate)} after"
    lines = {
        "Outcome": result.outcome,
        "Pass rate": rates,
        "Set aside": ", ".join(result.set_aside),
        "Checked": what_was_checked(job.id),
        "Model": spec.generator_label,
        "Cost": f"{dollars(job.cost_usd)} for {job.tokens:,} tokens",
        "Branch": changed and f"{published_branch(job.id)} in {spec.repository}",
        "Pull request": handover and (handover.url or handover.file),
        "Temporal UI": connection.link(job.id),
    }
    output.say()
    for name, value in lines.items():
        if value:
            output.say(f"{name:<13}{value}", "bold" if name in ("Outcome", "Pass rate") else None)
