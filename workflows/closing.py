"""The end of a campaign: the closing comparison, the outcome and the pull request."""

from activities.campaign import open_pull_request, record_result
from ratchet.campaign.result import Result
from ratchet.campaign.state import Campaign
from ratchet.control.comparison import outcome
from ratchet.control.status import Amount
from ratchet.repair.trials import Ruling
from workflows.branch import drop_unproven
from workflows.comparison import compare
from workflows.job import Job
from workflows.repair import announce


async def close(job: Job, campaign: Campaign, reason: str | None) -> Result:
    """`reason` says why the loop ended. It is None if an operator cancelled it."""
    loop = campaign.loop
    unended = Result(
        id=job.id,
        outcome="cancelled",
        reason=reason or "an operator's cancellation",
        tip=loop.tip,
        base_pass_rate=loop.base_pass_rate,
        final_pass_rate=None,
        set_aside=job.status.set_aside,
    )
    if loop.edits:
        why = "the campaign was cancelled"
        await announce(job, [Ruling(edit=e, fate="superseded", reason=why) for e in loop.edits])
        await drop_unproven(job, loop.tip)
    if reason is None and campaign.revises is not None:  # it would replace proven edits by fewer
        job.update(stopping="discard")
    result = await job.unless_discarded(lambda: _hand_over(job, campaign, unended)) or unended
    await job.settle(record_result, result, result.outcome)
    job.say(f"Finished as {result.outcome}, after {result.reason}.")
    await job.finish(result.outcome, result.reason)
    return result


async def _hand_over(job: Job, campaign: Campaign, result: Result) -> Result:
    job.update(kept_back=Amount())
    result = await _conclude(job, campaign, result)
    # A revision that shows no gain must still take its dropped edits out of the request.
    withdraws = campaign.revises is not None and result.outcome == "no_gain"
    if not (result.has_proven_gain or withdraws):
        return result
    job.update(phase="pull request")
    if job.rules.approval:  # so that the approver sees the comparison
        await job.settle(record_result, result, "for approval")
    await job.await_approval("the pull request")
    return result.but(handover=await job.call(open_pull_request, result, "push and open it once"))


async def _conclude(job: Job, campaign: Campaign, result: Result) -> Result:
    loop = campaign.loop
    has_a_loop = not campaign.dry_run and campaign.revises is None
    converged = has_a_loop and loop.streak >= job.rules.streak and not result.set_aside
    if loop.tip.revision == loop.base.revision:
        return result.but(outcome=outcome(None, converged), final_pass_rate=result.base_pass_rate)

    job.update(phase="closing comparison", planned=len(campaign.split.everything))
    job.say(f"Comparing base and candidate on all {len(campaign.split.everything)} cases.")
    found = await compare(
        job, campaign.split, loop.base.revision, loop.tip.revision, loop.trusted_baseline
    )
    result = result.but(outcome=outcome(found, converged), comparison=found)
    if found.made:
        result = result.but(base_pass_rate=found.whole.before, final_pass_rate=found.whole.after)
    return result
