"""Fixes: for each target, patch until the gate accepts, then open a pull request."""

from temporalio import workflow

from activities import fix
from ratchet.text import counted
from ratchet.traces.fix.baseline import Item
from ratchet.traces.fix.spec import FixRun
from workflows.job import Job


@workflow.defn(name="Fix")
class FixWorkflow(Job):
    @workflow.init
    def __init__(self, run: FixRun) -> None:
        super().__init__(run.status, run.rules)
        self._attempts = run.attempts

    @workflow.run
    async def run(self, run: FixRun) -> str:
        outcome, reason = await self.until_stopped(self._fix_all()) or ("cancelled", None)
        await self.finish(outcome, reason)
        return outcome

    async def _fix_all(self) -> tuple[str, str | None]:
        self.update(phase="replaying on the base")
        news = await self.call(fix.notice_merges, self.id, "look for merged fixes")
        plan = await self.call(fix.plan_fixes, self.id, "replay and test the base")
        for text in (*news, *plan.notes):
            self.say(text)
        if plan.obstacle:
            self.say(f"Nothing can be proven, because {plan.obstacle}", "warning")
            return "blocked", plan.obstacle
        if not plan.items:
            return "nothing_to_fix", None
        handed = [await self._fix(item) for item in plan.items]
        summary = f"{sum(handed)} of {counted(len(handed), 'target')} handed over"
        return "fixed" if all(handed) else "needs_a_person", summary

    async def _fix(self, item: Item) -> bool:
        self.update(round=self.status.round + 1)
        self.say(f"{item.title}: {'reproduced' if item.reproduced else 'replay cannot judge it'}.")
        # An escalation counts from the next target, since a conversation must stay as it began.
        model, note = self.status.editor_model, self.status.note
        for number in range(1, self._attempts + 1):
            this = fix.Try(job=self.id, target=item.target, number=number, model=model, note=note)
            self.update(phase=f"attempt {number} at {item.target}")
            await self.call(fix.propose_fix, this, f"write a patch: {this.id}")
            ruling = await self.call(fix.judge_fix, this, f"the gate: {this.id}")
            if ruling.outcome != "rejected":
                await self._hand_over(this)
                return True
            self.say(f"  Attempt {number} was rejected. {ruling.objection}", "warning")
            if ruling.gave_up:
                break
        why = f"{counted(number, 'attempt')} failed. {ruling.objection}"
        await self.call(
            fix.leave_to_a_person, fix.Waiting(job=self.id, target=item.target, why=why), "give up"
        )
        self.say(f"  It waits for a person. `ratchet fix {item.target}` tries again.", "escalation")
        return False

    async def _hand_over(self, this: fix.Try) -> None:
        made = await self.call(fix.create_fix_branch, this, f"create the branch: {this.id}")
        if made.shares_with:
            self.say(f"  The same patch is already offered: {made.pull_request or made.branch}")
            return
        await self.await_approval(f"the pull request of {made.branch}")
        self.update(approved=False)  # the next one needs an approval of its own
        made = await self.call(fix.publish_fix, this, f"push and open it once: {made.branch}")
        self.say(f"  {'A draft' if made.draft else 'Proven'}: {made.pull_request or made.branch}")
