"""Starts a refinement or goes on with it, and delivers its best version."""

import asyncio
import sys
from dataclasses import dataclass
from pathlib import Path

from console import jobs as job_client
from console import launching
from console.output import Output
from console.progress import status_fields
from console.refine import asking
from console.stack.connection import cluster, connect
from ratchet.control.pid import Controller
from ratchet.control.refinement import Progress
from ratchet.control.status import Amount, Status
from ratchet.errors import BadInputError
from ratchet.models.client import Model
from ratchet.refine import delivery, evaluator, grounding, preparation, report
from ratchet.refine import rubric as rubrics
from ratchet.refine.records import Version, brief_of, briefs, endings, versions
from ratchet.refine.rubric import Rubric
from ratchet.refine.task import Task
from ratchet.settings import Project
from ratchet.store import blobs, jobs
from ratchet.text import clip
from workflows.refine import Refinement

KIND = "refinement"


@dataclass(frozen=True)
class Wishes:
    task: Task
    destination: delivery.Destination
    yes: bool = False
    save_rubric: Path | None = None
    evaluator_only: bool = False


def run(project: Project, wishes: Wishes, output: Output) -> int:
    """Returns the exit status. Questions come outside an event loop, which would eat Ctrl-C."""
    task = wishes.task
    wishes.destination.require_free()
    digest = blobs.id_of(f"{Path.cwd()}{task.model_dump_json()}".encode())[:8]
    subject = f"{clip(' '.join(task.deliverable.split()), 60)} ({digest})"
    if wishes.evaluator_only:
        _prepare(project, wishes, subject, output)
        return 0
    with launching.lock(subject, output):
        earlier = _undelivered(subject)
        if earlier and jobs.get(earlier).status.outcome == "cancelled":
            _rescue(earlier, wishes.destination.folder, output)
            earlier = None
        if (job := earlier or _prepare(project, wishes, subject, output)) is None:
            return 1
    if jobs.get(job).status.state != "finished":
        asyncio.run(_follow(project, job, bool(earlier), output))
    else:
        output.say(f"{job} has finished this task, and was not yet delivered.")
    return _deliver(job, wishes.destination, output)


def _undelivered(subject: str) -> str | None:
    """A run of this task that is unfinished, or that finished after its terminal had closed."""
    for job in jobs.newest_first(KIND):
        if job.subject == subject and briefs.find(job.id, "brief"):
            ending = endings.find(job.id, job.id)
            waits = ending and not ending.delivered_to
            return job.id if waits or job.status.state != "finished" else None
    return None


def _rescue(job: str, folder: Path, output: Output) -> None:
    """Hand over what a cancelled run had made, before its task starts anew."""
    story = report.story(job)
    assert story
    if saved := delivery.deliver(story, delivery.Destination(folder)).artifact:
        output.say(f"{job} was cancelled. Its best version is saved as {saved}")


def _prepare(project: Project, wishes: Wishes, subject: str, output: Output) -> str | None:
    """The new job, or None if the user wanted only the prompt or refused the rubric."""
    task, settings, models = wishes.task, project.settings, project.settings.models
    rubric = rubrics.read(task.rubric) if task.rubric else rubrics.preset(task.type or "")
    settled = bool(wishes.yes or task.rubric or (wishes.evaluator_only and not sys.stdin.isatty()))
    if not (settled or sys.stdin.isatty()):
        raise BadInputError(
            "There is no terminal to confirm the rubric on. Pass --yes or --rubric."
        )
    if wishes.save_rubric:
        _require_writable(wishes.save_rubric, wishes.destination.overwrite)
    # Bad files and missing parts are found before a rubric is paid for.
    materials = None if wishes.evaluator_only else preparation.materials(project, task)
    if materials and cluster() is None:
        models.generator.require_variables()
        models.judge.require_variables()
        grounding.require(materials)

    status = Status(
        id=jobs.new_id(f"refine {task.type}"),
        budget=Amount(usd=settings.budget_usd, tokens=settings.budget_tokens),
        variables=(*models.generator.variables, *models.judge.variables),
        controller=Controller(points=10),
    )
    if rubric is None:
        rubric = asyncio.run(_proposed(project, task, status, subject))
    rubric = rubric if settled else asking.confirm(rubric, output)
    if rubric and wishes.save_rubric:
        wishes.save_rubric.write_text(rubric.as_yaml(), encoding="utf-8")
    if rubric and wishes.evaluator_only:
        prompt = evaluator.instructions(task, rubric, by_hand=True)
        output.row({"prompt": prompt}, prompt)
    if rubric is None or materials is None:
        return None

    briefs.add(status.id, materials.with_rubric(rubric))
    if materials.start:
        versions.add(status.id, Version(id="0", files=materials.start))
    jobs.create(KIND, subject, status)
    jobs.save(status.but(version=2))  # reopens it after a proposed rubric
    skill = f" It follows the skill {materials.skill}." if materials.skill else ""
    output.say(f"Started {status.id}. Model: {models.generator.label}.{skill}")
    return status.id


def _require_writable(rubric: Path, overwrite: bool) -> None:
    if rubric.suffix.lower() not in (".yaml", ".yml"):
        raise BadInputError(f"{rubric}: a rubric is saved as YAML. End its name in .yaml.")
    if not rubric.parent.is_dir():
        raise BadInputError(f"{rubric.parent} is not a folder. Make it, or name another place.")
    if rubric.exists() and not overwrite:
        raise BadInputError(f"{rubric} exists. Pass --overwrite, or another name.")


async def _proposed(project: Project, task: Task, status: Status, subject: str) -> Rubric:
    """The call is charged to the job, which stays closed unless the user goes on."""
    judge = project.settings.models.judge
    judge.require_variables()
    jobs.create(KIND, subject, status)
    try:
        return await preparation.propose_rubric(Model(status.id, "rubric", "judge", judge), task)
    finally:
        jobs.save(status.ended("cancelled", "only its rubric was written").but(version=1))


async def _follow(project: Project, job: str, is_old: bool, output: Output) -> None:
    brief, status = brief_of(job), jobs.get(job).status
    connection = await connect(output, status.variables)
    if is_old:
        await launching.attach(connection, jobs.get(job), project, output)
    gains = project.settings.pid.scaled(brief.models.generator.gain_scale)
    refinement = Refinement(
        status=status,
        rules=project.settings.rules().but(pid=gains),
        progress=Progress(rounds=brief.task.rounds, evaluate_every=brief.task.evaluate_every),
        has_start=bool(brief.start),
    )
    await launching.go_on(connection, "Refinement", job, refinement, f"Refine a {brief.task.type}")
    if link := connection.link(job):
        output.say(f"Temporal UI: {link}")
    await job_client.follow(connection, job, output)


def _deliver(job: str, destination: delivery.Destination, output: Output) -> int:
    story = report.story(job)
    assert story
    best, finished = story.best, story.job.status.state == "finished"
    delivered = delivery.deliver(story, destination) if finished else None
    fields = {
        "score": best.standing.score if best and best.standing else None,
        "rounds": story.job.status.round,
        "artifact": delivered and delivered.artifact,
        "report": delivered and delivered.report,
        "model": story.brief.models.generator.model,
    }
    output.row(status_fields(story.job) | fields)
    if delivered and not output.as_json:
        output.say(f"\n{delivered.report.read_text(encoding='utf-8')}\nSaved as {delivered.report}")
    return int(story.job.status.outcome != "passed")
