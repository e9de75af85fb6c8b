"""What a schedule runs. The project is read afresh each time, so that it follows its commits."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from ratchet import settings
from ratchet.campaign import snapshot
from ratchet.campaign.result import published_branch, results
from ratchet.campaign.spec import spec_of
from ratchet.campaign.state import Campaign
from ratchet.errors import RatchetError
from ratchet.git.fate import fate
from ratchet.git.repository import Repository
from ratchet.machine import machine
from ratchet.record import Record
from ratchet.settings import Project
from ratchet.store import jobs
from ratchet.traces.analysis import Analysis
from ratchet.traces.fix import merges
from ratchet.traces.fix import spec as fix
from ratchet.traces.replay.agent import Agent

Kind = Literal["inspection", "nightly", "campaign"]
Task = Literal["inspection", "behaviours", "fix", "campaign"]

TASKS: dict[Kind, tuple[Task, ...]] = {
    "inspection": ("inspection",),
    "nightly": ("inspection", "behaviours", "fix"),
    "campaign": ("campaign",),
}


class Routine(Record):
    kind: Kind
    root: str
    model: str | None = None
    skill: str | None = None
    full: bool = False

    def project(self) -> Project:
        return settings.load(machine().local_path(Path(self.root)), {"model": self.model})


class Launch(Record):
    """A job and its workflow's input, or why none is started."""

    job: str = ""
    analysis: Analysis | None = None
    fixes: fix.FixRun | None = None
    campaign: Campaign | None = None
    skipped: str | None = None


def prepare(routine: Routine, task: Task) -> Launch:
    project = routine.project()
    if task == "campaign":
        return _campaign(routine, project)
    if task == "fix":
        return _fixes(project)
    if task == "inspection" and project.settings.agent.command:
        # So that a merge is known within the hour. A forge that is down stops no inspection.
        with suppress(RatchetError):
            merges.notice(Agent.of(project))
    if busy := next((job for job in jobs.running() if job.kind == task), None):
        return _busy(busy)
    return Launch(job=jobs.new_id(task), analysis=Analysis.of(project.settings))


def _fixes(project: Project) -> Launch:
    if not project.settings.agent.command:
        return Launch(skipped="ratchet.toml has no [agent] command")
    last = jobs.unfinished(fix.KIND, Agent.of(project).identity)
    if last and last.status.version:
        return _busy(last)
    job = last.id if last else fix.create(project)  # a retry finds the job that it made
    return Launch(job=job, fixes=fix.run_of(job))


def _campaign(routine: Routine, project: Project) -> Launch:
    repository, skill = Repository.discover(project.root), project.skill_name(routine.skill)
    subject = snapshot.subject(repository.root, skill)
    last = jobs.unfinished("campaign", subject)
    if last and last.status.version:
        return _busy(last)
    if branch := _under_review(repository, subject):
        return Launch(skipped=f"the last campaign's branch {branch} is still open")
    selection = snapshot.Selection(full=routine.full)
    status = last.status if last else snapshot.take(project, skill, selection).store("campaign")
    return Launch(job=status.id, campaign=Campaign.starting(spec_of(status.id), status))


def _under_review(repository: Repository, subject: str) -> str | None:
    for job in jobs.newest_first():
        if job.subject == subject and (ended := results.find(job.id, job.id)) and ended.handover:
            spec, branch = spec_of(job.id), published_branch(job.id)
            now = fate(repository, spec.settings.forge, branch, ended.tip.commit, spec.base_branch)
            return branch if now == "open" else None
    return None


def _busy(job: jobs.Job) -> Launch:
    return Launch(skipped=f"{job.id} is still {job.status.state}")
