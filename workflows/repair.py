"""The first half of a repair cycle: from confirmed failures to edits worth trying."""

import asyncio

from activities.repair import (
    JobEdit,
    Rulings,
    attribute_failures,
    consult_editor,
    record_rulings,
    run_examples,
    run_guard_command,
)
from ratchet.control.rounds import Loop
from ratchet.repair.attribution import Accusation, Attribution, Lead
from ratchet.repair.editor import EditOrder
from ratchet.repair.trials import Ruling
from ratchet.text import counted
from workflows.job import Job


async def find_causes(job: Job, loop: Loop) -> Attribution:
    accusation = Accusation(
        job=job.id,
        cycle=loop.cycle,
        revision=loop.tip.revision,
        failing=loop.failing,
        persistent=tuple(loop.persistent()),
        set_aside=tuple(job.status.set_aside),
    )
    found = await job.call(attribute_failures, accusation, counted(len(loop.failing), "failure"))
    for case, why in found.blameless.items():
        job.put_aside([case], why)
    for lead in found.leads:
        job.say(f"Cluster {lead.cluster}, {counted(len(lead.cases), 'case')}: {lead.headline}")
    return found


async def propose_edits(job: Job, leads: tuple[Lead, ...]) -> list[str]:
    """Consult the editor about all clusters side by side."""
    slots = asyncio.Semaphore(job.rules.concurrency)

    async def in_turn(lead: Lead) -> list[str]:
        async with slots:
            return await _propose(job, lead)

    return [edit for edits in await job.together(map(in_turn, leads)) for edit in edits]


async def _propose(job: Job, lead: Lead) -> list[str]:
    await job.proceed()
    order = EditOrder(
        job=job.id,
        cluster=lead.cluster,
        number=1,
        band=job.status.controller.band(lead.persistent),
        mode=job.status.controller.mode,
        note=job.status.note,
        model=job.status.editor_model,
    )
    while True:
        answer = await job.call(consult_editor, order, f"cluster {lead.cluster}, {order.band}")
        if not answer.edits:
            verdict = (answer.diagnosis or "no answer").replace("_", " ")
            job.say(f"Cluster {lead.cluster}: no edit ({verdict}). {answer.root_cause}")
            if answer.diagnosis == "bad_case":
                job.put_aside(
                    lead.cases, f"the editor finds the case at fault: {answer.root_cause}"
                )
            return []
        faults = {edit: await fault_in(job, edit) for edit in answer.edits}
        tries_again = any(faults.values()) and order.number < job.rules.edit_tries
        rulings = [
            Ruling(edit=edit, fate="rejected", reason=fault)
            if fault
            else Ruling(edit=edit, fate="superseded", reason="the editor was asked again")
            for edit, fault in faults.items()
            if fault or tries_again
        ]
        await announce(job, rulings)
        if not tries_again:
            return [edit for edit, fault in faults.items() if not fault]
        order = order.but(
            number=order.number + 1, rejection="\n".join(filter(None, faults.values()))
        )


async def fault_in(job: Job, edit: str) -> str | None:
    order = JobEdit(job=job.id, edit=edit)
    return await job.call(run_examples, order, f"edit {edit}") or await job.call(
        run_guard_command, order, f"edit {edit}"
    )


async def announce(job: Job, rulings: list[Ruling]) -> None:
    """Record what became of edits. No pause or cancellation comes between fact and record."""
    if rulings:
        recording = Rulings(job=job.id, rulings=tuple(rulings))
        await job.settle(record_rulings, recording, counted(len(rulings), "edit"))
    for ruling in rulings:
        job.say(f"Edit {ruling.edit} {ruling.fate}: {ruling.reason}.")
