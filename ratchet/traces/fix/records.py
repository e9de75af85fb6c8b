"""What is kept of fixing: the evidence, each attempt, each target's progress, and the corpus."""

from typing import Literal

from ratchet.record import Record
from ratchet.store.records import Shelf
from ratchet.traces import targets
from ratchet.traces.replay.tape import Tape
from ratchet.traces.replay.verdict import Replay
from ratchet.traces.targets import Fix, Target

Outcome = Literal["proven", "draft", "rejected"]


class Recording(Record):
    """A tape, kept apart from its trace so that it outlives it. The id is the operation's."""

    id: str
    tape: Tape


class Evidence(Record):
    """A target's sample operations, and how they replay on the base. The id is the target's."""

    id: str
    target: Target
    replays: tuple[Replay, ...]

    @property
    def reproduced(self) -> list[Replay]:
        return [replay for replay in self.replays if replay.result == "reproduced"]


class Groundwork(Record):
    """What holds on the base, and so must hold on each patch."""

    id: str = "groundwork"
    passing: tuple[str, ...]
    """Operations of the regression corpus, and recent successful ones."""
    stale: tuple[str, ...]
    """Operations of the corpus that the base does not pass either."""


class Check(Record):
    name: str
    passed: bool | None
    """None if it could not be judged."""
    detail: str


class Attempt(Record):
    id: str
    """`TARGET/NUMBER`."""
    model: str = ""
    title: str = ""
    summary: str = ""
    commit: str | None = None
    """None if the fixer submitted nothing."""
    diff: str = ""
    checks: tuple[Check, ...] = ()
    replays: tuple[Replay, ...] = ()
    """Of the samples, on the patch."""

    @property
    def objections(self) -> list[Check]:
        return [check for check in self.checks if check.passed is False]

    @property
    def outcome(self) -> Outcome:
        if self.objections or not self.checks:
            return "rejected"
        return "proven" if all(check.passed for check in self.checks) else "draft"


class Progress(Fix):
    """One target in one agent's repository."""

    job: str
    commit: str | None = None
    draft: bool = False
    file: str | None = None
    """Holds the pull request's text."""
    waiting: str | None = None
    """Why it is left to a person."""
    shares_with: str | None = None
    """The target whose branch already held the same patch."""

    @property
    def is_open(self) -> bool:
        return self.status in ("branch_created", "pr_created")


class TestRun(Record):
    id: str
    """The tree's."""
    passed: bool
    output: str


# By job.
recordings = Shelf("fix-recording", Recording)
evidence = Shelf("fix-evidence", Evidence)
groundwork = Shelf("fix-groundwork", Groundwork)
attempts = Shelf("fix-attempt", Attempt)
test_runs = Shelf("fix-test-run", TestRun)
# By the agent's identity.
progress = Shelf("fix-progress", Progress)
corpus = Shelf("fix-corpus", Recording)


def advance(agent: str, reached: Progress) -> None:
    progress.replace(agent, reached)
    targets.record(Fix.model_validate(reached.model_dump()))
