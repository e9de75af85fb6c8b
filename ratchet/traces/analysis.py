"""The input of an inspection or behaviour analysis. It names no run, so a schedule can hold it."""

from typing import Self

from ratchet.control.rules import Rules
from ratchet.control.status import Amount, Status
from ratchet.models.client import Model
from ratchet.models.role import Role
from ratchet.record import Record
from ratchet.settings import Settings
from ratchet.traces.settings import TraceSettings

SUBJECTS = {"inspection": "unmatched errors", "behaviours": "recent operations"}
"""By the kind of job."""


class Analysis(Record):
    role: Role
    settings: TraceSettings
    rules: Rules
    budget: Amount

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(
            role=settings.models.editor,
            settings=settings.traces,
            rules=settings.rules(),
            budget=Amount(usd=settings.budget_usd, tokens=settings.budget_tokens),
        )

    def first_status(self, job: str) -> Status:
        return Status(id=job, budget=self.budget, variables=tuple(self.role.variables))


class Task(Record):
    """One step of a run."""

    job: str
    analysis: Analysis
    part: int = 0

    def model(self, role_name: str) -> Model:
        return Model(self.job, f"{role_name}/{self.part}", role_name, self.analysis.role)
