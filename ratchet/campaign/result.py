"""How a campaign ended, and which revision its branch now shows."""

from ratchet.campaign.spec import branch_of, spec_of
from ratchet.cases.case import cases
from ratchet.control.comparison import Comparison, Outcome
from ratchet.control.rounds import Head, RoundSummary
from ratchet.errors import BadInputError
from ratchet.git.publisher import Handover
from ratchet.git.repository import Repository
from ratchet.record import Record
from ratchet.store.records import Shelf
from ratchet.verify import scope

CLOSING_ROUND = 0
"""The round number of the closing comparison's attempts."""


class Result(Record):
    id: str
    outcome: Outcome
    reason: str
    tip: Head
    base_pass_rate: float | None
    final_pass_rate: float | None
    comparison: Comparison | None = None
    set_aside: dict[str, str] = {}
    handover: Handover | None = None

    @property
    def has_proven_gain(self) -> bool:
        return self.comparison is not None and self.outcome in ("converged", "improved")


class Revision(Record):
    """Marks a job that proves an earlier campaign's edits again."""

    id: str = "revision"
    campaign: str
    """Whose branch and pull request it updates."""
    previous: str
    replaces: str
    """The commit that the branch was left at."""
    edits: tuple[str, ...]

    def require_branch_untouched(self, repository: Repository, *ours: str) -> None:
        name = branch_of(self.campaign)
        branch = repository.git.branches.local.get(name)
        if branch is not None and str(branch.target) not in (self.replaces, *ours):
            raise BadInputError(f"{name} has commits of yours. Move them to another branch first.")


class Latest(Record):
    """The revision that a campaign's branch now shows."""

    id: str = "latest"
    job: str
    commit: str


revisions = Shelf("revising", Revision)
latest = Shelf("revised", Latest)
results = Shelf("result", Result)
rounds = Shelf("round", RoundSummary)


def what_was_checked(job: str) -> str:
    spec = spec_of(job)
    judge = spec.settings.models.judge
    return scope.describe(spec.skill, judge, cases.all(job), thorough=not spec.dry_run)


def published_branch(job: str) -> str:
    revision = revisions.find(job, "revision")
    return branch_of(revision.campaign if revision else job)
