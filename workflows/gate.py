"""The second half of a repair cycle: the targeted round, which keeps or reverts each edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from temporalio import workflow

from activities.campaign import Commits, commit_edits, reindex
from activities.repair import plan_heat
from ratchet.control import gate
from ratchet.control.rounds import Head, Loop
from ratchet.repair.trials import Entry, Ruling, Waiting
from workflows.branch import guard_together
from workflows.job import Job
from workflows.repair import announce
from workflows.sampling import Sitting, take


@dataclass(frozen=True)
class Proof:
    tip: Head
    fixed: list[str]
    waiting: list[str]
    """Edits that share cases with those just tried, and so come later."""
    reached: Sequence[str] = ()
    """Failing cases that a kept edit may have mended in passing."""


async def try_heat(job: Job, loop: Loop, again: bool) -> Proof:
    """Try as many of the waiting edits as share no case, each on its own evidence."""
    waiting = Waiting(
        job=job.id,
        revision=loop.tip.revision,
        edits=loop.edits,
        failing=tuple(loop.failing),
        set_aside=tuple(job.status.set_aside),
        again=again,
    )
    heat = await job.call(plan_heat, waiting, "pick edits that share no case")
    await announce(job, list(heat.superseded))
    later = [edit for edit in loop.edits if edit not in heat.settled]
    if not heat.entries:
        return Proof(loop.tip, [], later)
    trying = Commits(job=job.id, onto=loop.tip, edits=tuple(entry.edit for entry in heat.entries))
    tip = await job.call(commit_edits, trying, f"commit {', '.join(trying.edits)}")
    await job.call(reindex, tip.revision, tip.revision[:12])

    decisions = await _decide(job, loop, heat.entries, tip)
    kept = tuple(edit for edit in trying.edits if decisions[edit].keep)
    if kept != trying.edits:
        tip = await job.call(commit_edits, trying.but(edits=kept), "revert the unproven edits")
    if not again:  # a revision is guarded as a whole, at its end
        guarded = await guard_together(job, loop.tip, kept, tip)
        tip = guarded.tip
        decisions |= {e: gate.Decision(keep=False, reason=r) for e, r in guarded.refused.items()}
    await announce(
        job,
        [
            Ruling(edit=edit, fate="kept" if d.keep else "reverted", reason=d.reason, fixed=d.fixed)
            for edit, d in decisions.items()
        ],
    )
    for edit, decision in decisions.items():
        if decision.broken:
            job.steer(job.status.controller.to_pid(f"edit {edit} broke {decision.broken[0]}"))
    fixed = [case for decision in decisions.values() for case in decision.fixed]
    reached = [case for e in heat.entries if decisions[e.edit].keep for case in e.failing_nearby]
    return Proof(tip, fixed, later, reached)


async def _decide(
    job: Job, loop: Loop, entries: Sequence[Entry], candidate: Head
) -> dict[str, gate.Decision]:
    evidence = {e.edit: gate.Evidence.start(e.targets, e.neighbours) for e in entries}
    revisions = {"before": loop.tip.revision, "after": candidate.revision}
    widening = workflow.patched("widening-doubts")
    for number in count(1):
        steps = {edit: gate.next_step(found, widening) for edit, found in evidence.items()}
        wanted = [
            (e, *want) for e, step in steps.items() if isinstance(step, list) for want in step
        ]
        if not wanted:
            break
        trials = [
            Sitting(
                round=loop.round, purpose=f"{side}-{edit}", revision=revisions[side], thorough=True
            ).trial(case, number)
            for edit, case, side in wanted
        ]
        samples = await take(job, trials, f"round-{loop.round}/gate-{entries[0].edit}-{number}")
        for edit in evidence:
            evidence[edit] = evidence[edit].add(
                (case, side, sample.passed)
                for (owner, case, side), sample in zip(wanted, samples, strict=True)
                if owner == edit
            )
    return {edit: step for edit, step in steps.items() if isinstance(step, gate.Decision)}
