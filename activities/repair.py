"""The steps of a repair cycle."""

from activities.step import step
from ratchet.record import Record
from ratchet.repair import attribution, editor, examples, guard_command, trials
from ratchet.repair.records import Consultation


class JobEdit(Record):
    job: str
    edit: str | None
    revision: str | None = None
    """What the guard is to look at, if not the edit alone or the base."""


class Rulings(Record):
    job: str
    rulings: tuple[trials.Ruling, ...]


@step("render")
async def attribute_failures(accusation: attribution.Accusation) -> attribution.Attribution:
    return await attribution.attribute(accusation)


@step("model")
async def consult_editor(order: editor.EditOrder) -> Consultation:
    return await editor.consult(order)


@step("render")
async def run_examples(order: JobEdit) -> str | None:
    assert order.edit
    return await examples.first_fault(order.job, order.edit)


@step("git")
async def run_guard_command(order: JobEdit) -> str | None:
    return await guard_command.objection(order.job, order.edit, order.revision)


@step("control")
def plan_heat(waiting: trials.Waiting) -> trials.Heat:
    return trials.next_heat(waiting)


@step("control")
def record_rulings(order: Rulings) -> None:
    trials.record(order.job, order.rulings)
