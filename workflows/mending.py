"""`ratchet check --fix`: mend each broken example, prove it by running it, open a pull request."""

import asyncio

from temporalio import workflow

from activities.campaign import Commits, commit_edits
from activities.mending import (
    find_broken_examples,
    propose_example_fix,
    publish_example_fixes,
    record_mending,
)
from activities.repair import JobEdit, run_guard_command
from ratchet.check.mend.records import Ending, Mending, Try
from ratchet.repair.trials import Ruling
from ratchet.text import counted
from workflows.branch import drop_unproven, guard_together
from workflows.job import Job
from workflows.repair import announce, fault_in


@workflow.defn(name="Mending")
class MendingWorkflow(Job):
    @workflow.init
    def __init__(self, mending: Mending) -> None:
        super().__init__(mending.status, mending.rules)
        self._tip = mending.base
        self._slots = asyncio.Semaphore(mending.rules.concurrency)
        self._broken: int | None = None
        self._mended = 0

    @workflow.run
    async def run(self, mending: Mending) -> Ending:
        await self.until_stopped(self._mend_all())
        if self.status.stopping and workflow.patched("guard-together"):
            await drop_unproven(self, self._tip)
        ending = await self.unless_discarded(self._hand_over)
        ending = ending or Ending(id=self.id, outcome="cancelled", tip=self._tip)
        await self.settle(record_mending, ending, ending.outcome)
        await self.finish(ending.outcome)
        return ending

    async def _mend_all(self) -> None:
        self.update(phase="running the examples")
        survey = await self.call(find_broken_examples, self.id, "run every complete example")
        self._broken = survey.broken
        self.say(f"Found {counted(survey.broken, 'broken example')}.")
        self.update(phase="mending")
        if survey.waves:
            await self.call(run_guard_command, JobEdit(job=self.id, edit=None), "on the base")
        for wave in survey.waves:
            await self._commit(tuple(filter(None, await self.together(map(self._mend, wave)))))

    async def _commit(self, proven: tuple[str, ...]) -> None:
        commits = Commits(job=self.id, onto=self._tip, edits=proven)
        tip = await self.call(commit_edits, commits, counted(len(proven), "edit"))
        guarded = await guard_together(self, self._tip, proven, tip)
        self._tip = guarded.tip
        self._mended += len(proven) - len(guarded.refused)
        rulings = [
            Ruling(edit=edit, fate="reverted", reason=guarded.refused[edit])
            if edit in guarded.refused
            else Ruling(edit=edit, fate="kept", reason="its example runs")
            for edit in proven
        ]
        await announce(self, rulings)

    async def _mend(self, broken: str) -> str | None:
        """The edit that makes the example run, if the editor finds one."""
        order = Try(job=self.id, broken=broken, revision=self._tip.revision)
        async with self._slots:
            order = order.but(note=self.status.note, model=self.status.editor_model)
            while len(order.rejections) < self.rules.edit_tries:
                edit = await self.call(propose_example_fix, order, f"example {broken}")
                if edit is None or not (fault := await fault_in(self, edit)):
                    return edit
                await announce(self, [Ruling(edit=edit, fate="rejected", reason=fault)])
                order = order.but(rejections=(*order.rejections, fault))
        return None

    async def _hand_over(self) -> Ending:
        ending = Ending(id=self.id, outcome="no_gain", tip=self._tip)
        if not self._mended:
            return ending.but(outcome="sound") if self._broken == 0 else ending
        ending = ending.but(outcome="mended" if self._mended == self._broken else "partly_mended")
        self.update(phase="pull request")
        await self.await_approval("the pull request")
        handover = await self.call(publish_example_fixes, ending, "push and open it once")
        return ending.but(handover=handover)
