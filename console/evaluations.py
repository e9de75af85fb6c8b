"""Starts an evaluation or goes on with the same unfinished one, and prints what it found."""

import asyncio
from pathlib import Path

from console import jobs as job_client
from console import launching
from console.output import Output, harmless
from console.stack.connection import cluster, connect
from ratchet.campaign import estimate
from ratchet.control.comparison import Paired
from ratchet.errors import BadInputError
from ratchet.evaluation import report
from ratchet.evaluation.plan import Plan
from ratchet.evaluation.records import KIND, Ending, endings
from ratchet.evaluation.report import Report
from ratchet.settings import Project
from ratchet.store import jobs
from ratchet.templates import dollars
from ratchet.text import counted

# A fault of ours is neither a pass nor the skill's failure.
_EXIT_STATUS = {"passed": 0, "no_regression": 0, "failed": 1, "regressed": 1}


def run(project: Project, plan: Plan, summary: Path | None, output: Output) -> int:
    """Returns the exit status. Progress goes to stderr, so that the summary can be piped."""
    progress = Output(as_json=True)
    for warning in plan.snapshot.warnings:
        progress.warn(warning)
    job = (
        asyncio.run(_follow(project, plan, progress))
        if plan.spec.split.sample
        else _unaffected(plan)
    )
    found = report.read(job)
    _tell(found, summary, output, progress)
    if found.job.status.needs_operator:
        raise BadInputError(f"{job} is paused: {found.job.status.reason}")
    return _EXIT_STATUS.get(found.job.status.outcome or "", 2)


async def _follow(project: Project, plan: Plan, progress: Output) -> str:
    spec, split = plan.spec, plan.spec.split
    if cluster() is None:
        plan.needs.require()
    cost = estimate.one_round(plan.snapshot)
    progress.say(
        f"{spec.skill_name}: {len(split.sample)} of {counted(len(split.everything), 'case')}."
        f" Model: {spec.generator_label}."
    )
    progress.say(
        f"{'Each side' if plan.baseline else 'The round'} takes {cost}."
        f" The budget is {dollars(spec.settings.budget_usd)}."
    )
    connection = await connect(progress, plan.needs.variables)
    job = await launching.one_job(
        connection, KIND, plan.subject, lambda: plan.store().id, project, progress, plan.is_asked_of
    )
    title = f"Evaluate {spec.skill_name}"
    await launching.go_on(connection, "Evaluation", job.id, plan.evaluation(job.status), title)
    return (await job_client.follow(connection, job.id, progress)).id


def _unaffected(plan: Plan) -> str:
    """With no case to run, the evaluation ends here and no stack is started."""
    status = plan.store()
    endings.add(status.id, Ending(id=status.id, outcome="no_regression", paired=Paired()))
    jobs.save(status.but(version=1, state="finished", phase="finished", outcome="no_regression"))
    return status.id


def _tell(found: Report, summary: Path | None, output: Output, progress: Output) -> None:
    for finding in found.cases:
        attempt = finding.attempt
        output.row(
            {
                "id": finding.case,
                "verdict": attempt.verdict,
                "error": attempt.error,
                "documents": attempt.documents,
                "flaky": finding.flaky,
                "change": finding.change,
                "model": found.spec.generator_name,
                "job": found.job.id,
            }
        )
    text = harmless(found.markdown())
    progress.say()
    output.say(text)
    if summary:
        try:
            summary.write_text(text + "\n", encoding="utf-8")
        except OSError as error:
            raise BadInputError(f"{summary}: {error.strerror}.") from error
