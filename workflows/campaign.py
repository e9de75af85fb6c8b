"""A campaign: measure, repair and prove until the streak is reached, then hand over."""

from temporalio import workflow

from activities.attempts import warm_up_verifiers
from activities.campaign import JobRound, record_round
from activities.repair import JobEdit, run_guard_command
from ratchet.campaign.result import Result
from ratchet.campaign.state import Campaign
from ratchet.control.confirmation import Measurement
from ratchet.control.rounds import RoundKind
from ratchet.text import counted
from workflows.closing import close
from workflows.gate import try_heat
from workflows.job import Job
from workflows.repair import find_causes, propose_edits
from workflows.sampling import Sitting, measure


@workflow.defn(name="Campaign")
class CampaignWorkflow(Job):
    @workflow.init
    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign.status, campaign.rules)
        self._campaign = campaign
        self.loop = campaign.loop

    @workflow.run
    async def run(self, campaign: Campaign) -> Result:
        reason = await self.until_stopped(self._work())
        return await close(self, campaign.but(loop=self.loop), reason)

    async def _work(self) -> str:
        """Returns why it ended."""
        if self.loop.round == 0:
            await self.call(warm_up_verifiers, self.id, "prove that a sound program runs")
            await self.call(run_guard_command, JobEdit(job=self.id, edit=None), "on the base")
        if self._campaign.dry_run:
            return await self._diagnose()
        if self._campaign.revises is not None:
            return await self._revise(self._campaign.revises)
        return await self._improve()

    async def _improve(self) -> str:
        while not (reason := self._stop_reason()):
            if self.loop.edits:
                await self._prove_edits()
            elif self.loop.failing:
                await self._repair()
            else:
                await self._full_round()
            await self._keep_history_short()
        return reason

    async def _diagnose(self) -> str:
        await self._full_round()
        if self.loop.failing:
            await find_causes(self, self.loop)
        return "a dry run, which edits nothing"

    async def _revise(self, edits: tuple[str, ...]) -> str:
        if edits and self.loop.round == 0:
            await self._full_round()
            self.loop = self.loop.after_repair([], edits)
            self._begin_round("targeted", len(self.loop.failing))
        while self.loop.edits:
            await self._prove_edits()
            await self._keep_history_short()
        left = JobEdit(job=self.id, edit=None, revision=self.loop.tip.revision)
        await self.call(run_guard_command, left, "on the edits that are left")
        return "a review"

    async def _keep_history_short(self) -> None:
        if await self.history_is_long():
            workflow.continue_as_new(self._campaign.but(loop=self.loop, status=self.status))

    async def _full_round(self) -> None:
        """Cases that have failed before go first. If one fails again, the rest are not paid for."""
        cases = self.loop.active(self.status.set_aside)
        sitting = self._begin_round("full", len(cases))
        shaky = set(self.loop.shaky)
        measured = await measure(self, [case for case in cases if case in shaky], sitting)
        if not measured.without(self.status.set_aside).failures:
            rest = [case for case in cases if case not in shaky]
            measured = measured.updated(await measure(self, rest, sitting.but(purpose="sample")))
        await self._end_round("full", measured)

    async def _repair(self) -> None:
        self.loop = self.loop.but(cycle=self.loop.cycle + 1)
        self.update(phase=f"repair cycle {self.loop.cycle}")
        found = await find_causes(self, self.loop)
        edits = await propose_edits(self, found.leads)
        addressed = [case for lead in found.leads for case in lead.cases]
        self.loop = self.loop.after_repair(addressed, edits, found.deferred)
        self._begin_round("targeted", len(self.loop.failing))
        if not edits:
            await self._retest()

    async def _prove_edits(self) -> None:
        proof = await try_heat(self, self.loop, again=self._campaign.revises is not None)
        self.loop = self.loop.after_heat(proof.tip, proof.fixed, proof.waiting, proof.reached)
        if not proof.waiting:
            await self._retest()

    async def _retest(self) -> None:
        """End the targeted round with the failures that the gate did not see fixed."""
        loop = self.loop.without({*self.status.set_aside, *self.loop.deferred})
        sitting = Sitting(round=loop.round, purpose="retest", revision=loop.tip.revision)
        fixed = Measurement(standings=dict.fromkeys(loop.fixed, "pass"))
        await self._end_round("targeted", fixed.updated(await measure(self, loop.failing, sitting)))
        self.put_aside(self.loop.hopeless(), "it still fails after three repairs")

    def _begin_round(self, kind: RoundKind, cases: int) -> Sitting:
        self.loop = self.loop.but(round=self.loop.round + 1)
        self.update(phase=f"{kind} round", round=self.loop.round, planned=cases)
        return Sitting(round=self.loop.round, purpose="shaky", revision=self.loop.tip.revision)

    async def _end_round(self, kind: RoundKind, measured: Measurement) -> None:
        before = self.status.controller
        measured = measured.without(self.status.set_aside)
        score = self.loop.score(measured, self.status.set_aside) if kind == "full" else None
        self.loop = self.loop.after_round(kind, measured)
        self.update(streak=self.loop.streak)
        self.say(self.loop.describe(kind, measured, self.rules))
        if score is not None:
            self.steer(before.feed(score, measured.correlated, self.rules.pid))
        summary = self.loop.summary(kind, measured, score, self.status.controller)
        await self.settle(record_round, JobRound(job=self.id, summary=summary), summary.id)
        await self.save()
        if measured.failures and self.loop.cycle == 0 and kind == "full":
            self.update(kept_back=self._campaign.closing_cost(self.status.spent, self.loop))
        if self.loop.inconclusive_rounds >= 2:
            stuck = measured.cases("inconclusive")
            self.call_operator(
                f"{counted(len(stuck), 'case')} stayed inconclusive, such as {stuck[0]}:"
                f" {measured.doubt}. Mend the cause, or set them aside"
            )

    def _stop_reason(self) -> str | None:
        self.loop = self.loop.without(self.status.set_aside)
        if not self.loop.active(self.status.set_aside):
            return "every case was set aside"
        return self.loop.stop_reason(self.rules)

    def has_case(self, case: str) -> bool:
        return case in self.loop.sample
