"""Starts `ratchet check --fix`, or goes on with the unfinished one, and tells how it ended."""

import asyncio
from pathlib import Path

from console import jobs as job_client
from console import launching
from console.output import Output
from console.progress import status_fields
from console.stack.connection import cluster, connect
from ratchet.campaign import snapshot
from ratchet.campaign.spec import branch_of, spec_of
from ratchet.check.mend import handover
from ratchet.check.mend.records import Mending, endings
from ratchet.check.sources import Verifiers
from ratchet.errors import BadInputError
from ratchet.knowledge.document import MAIN
from ratchet.settings import Project, Skill
from ratchet.store import jobs
from ratchet.templates import dollars
from ratchet.verify import runners

KIND = "mending"


def mend(folder: Path, verifiers: Verifiers, output: Output) -> int:
    """Returns the exit status: 0 once no example is broken, on the branch if there is one."""
    taken = _snapshot(folder.resolve(), verifiers)
    for warning in taken.warnings:
        output.warn(warning)
    job = asyncio.run(_follow(verifiers.project, taken, output))
    _tell(job, output)
    return int(job.status.outcome not in ("sound", "mended"))


def _snapshot(folder: Path, verifiers: Verifiers) -> snapshot.Snapshot:
    """A skill that `ratchet.toml` does not name is set up from the options alone."""
    if not (folder / MAIN).is_file():
        raise BadInputError(
            f"--fix mends one skill, and {folder} holds no {MAIN}. Give its folder."
        )
    project = verifiers.project
    skills = project.settings.skills.items()
    named = ((n, s) for n, s in skills if (project.root / s.path).resolve() == folder)
    name, skill = next(named, (folder.name, Skill(path=str(folder))))
    skill = skill.but(**dict(verifiers.of(folder / MAIN)))
    if not runners.runners(runners.for_examples(skill)):
        raise BadInputError(
            f"Nothing would run the examples of {name}. Pass --package or --command."
        )
    settings = project.settings.but(skills={name: skill})
    return snapshot.take(project.but(settings=settings), name, None)


async def _follow(project: Project, taken: snapshot.Snapshot, output: Output) -> jobs.Job:
    spec = taken.spec
    if cluster() is None:
        spec.settings.models.editor.require_variables()
    connection = await connect(output, taken.variables)
    subject = snapshot.subject(Path(spec.repository), spec.skill_name)
    job = await launching.one_job(
        connection, KIND, subject, lambda: taken.store(KIND).id, project, output
    )
    spec = spec_of(job.id)
    mending = Mending(status=job.status, rules=spec.settings.rules(), base=spec.base)
    await launching.go_on(connection, "Mending", job.id, mending, f"Mend {spec.skill_name}")
    return await job_client.follow(connection, job.id, output)


def _tell(job: jobs.Job, output: Output) -> None:
    spec, ending, fates = spec_of(job.id), endings.find(job.id, job.id), handover.fates(job.id)
    for fate in fates:
        broken, word = fate.broken, "mended" if fate.mended else "still broken"
        output.row(
            broken.model_dump(include={"path", "line", "verdict", "error"})
            | {"mended": fate.mended, "reason": fate.reason},
            f"{broken.place}: {word}: {fate.reason}",
            "green" if fate.mended else "red",
        )
    editor, mended = spec.settings.models.editor, sum(fate.mended for fate in fates)
    branch, given = branch_of(job.id) if mended else None, ending and ending.handover
    output.row(
        status_fields(job)
        | {
            "repo": spec.repository,
            "branch": branch,
            "model": editor.model,
            "pull_request": given and given.url,
            "pull_request_file": given and given.file,
        },
        f"Mended {mended} of {len(fates)}, with {editor.label}, for {dollars(job.cost_usd)}.",
        "bold",
    )
    if given:
        output.say(
            f"Branch: {branch} in {spec.repository}\nPull request: {given.url or given.file}"
        )
