"""Keeps a job's branch to edits that are proven, and that the user's guard accepts together."""

from collections.abc import Sequence
from dataclasses import dataclass

from temporalio import workflow
from temporalio.exceptions import ActivityError

from activities.campaign import Commits, commit_edits
from activities.repair import JobEdit, run_guard_command
from ratchet.control.rounds import Head
from workflows.calls import reason_of
from workflows.job import Job


@dataclass(frozen=True)
class Guarded:
    tip: Head
    refused: dict[str, str]
    """The edits that were taken out again, each with the reason."""


async def guard_together(job: Job, onto: Head, edits: Sequence[str], tip: Head) -> Guarded:
    """`tip` is `onto` plus the edits. Each passed the guard, but without the others beside it."""

    async def objection(edit: str, head: Head) -> str | None:
        order = JobEdit(job=job.id, edit=edit, revision=head.revision)
        return await job.call(run_guard_command, order, f"edit {edit}, with those before it")

    if not (edits and workflow.patched("guard-together") and await objection(edits[-1], tip)):
        return Guarded(tip, {})
    tip, refused = onto, {}
    for edit in edits:
        longer = await job.call(commit_edits, Commits(job=job.id, onto=tip, edits=(edit,)), edit)
        if fault := await objection(edit, longer):
            refused[edit] = f"beside the edits before it, {fault}"
        else:
            tip = longer
    await job.call(commit_edits, Commits(job=job.id, onto=tip), "drop what the guard refuses")
    return Guarded(tip, refused)


async def drop_unproven(job: Job, proven: Head) -> None:
    """After a cancellation, when the branch may hold edits that were still on trial."""
    try:
        await job.settle(commit_edits, Commits(job=job.id, onto=proven), "drop unproven edits")
    except ActivityError as error:
        job.say(f"The branch may still hold unproven edits. {reason_of(error)}", "warning")
