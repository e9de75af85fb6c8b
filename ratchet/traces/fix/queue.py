"""Which targets are an agent's, and which of them are due for a fix."""

from ratchet.errors import BadInputError
from ratchet.record import Record
from ratchet.traces import operations, targets
from ratchet.traces.fix.records import Progress, progress
from ratchet.traces.records import Trace
from ratchet.traces.replay.agent import Agent
from ratchet.traces.targets import FixStatus, Target

SAMPLES = 5

_RECENT = 1000


class Entry(Record):
    target: Target
    progress: Progress | None
    samples: tuple[Trace, ...]
    """This agent's newest operations that show it. After a merge, only later ones."""

    @property
    def reopened(self) -> bool:
        merged = self.progress is not None and self.progress.status == "merged"
        # One error shows that a bug is back, but a behaviour is judged by its health.
        is_telling = self.target.kind == "pattern" or self.target.fix.reopened
        return merged and is_telling and bool(self.samples)

    @property
    def status(self) -> FixStatus:
        return "unfixed" if self.progress is None or self.reopened else self.progress.status

    @property
    def waiting(self) -> str | None:
        return self.progress.waiting if self.progress else None

    @property
    def is_due(self) -> bool:
        return self.status == "unfixed" and not self.waiting


def entries(agent: Agent) -> list[Entry]:
    _require_one_agent(agent)
    known = {found.id: found for found in progress.all(agent.identity)}
    found = (
        Entry(target=target, progress=past, samples=_samples(agent, target, past))
        for target in targets.every()
        for past in [known.get(target.id)]
    )
    return [entry for entry in found if entry.samples or entry.progress]


def due(agent: Agent, only: tuple[str, ...]) -> list[Entry]:
    every = {entry.target.id: entry for entry in entries(agent)}
    for name in only:
        if name not in every:
            raise BadInputError(f"{name!r} is no target here. `ratchet fix --list` shows the ids.")
        if every[name].status != "unfixed":
            status = every[name].status.replace("_", " ")
            raise BadInputError(f"{name} is not unfixed: its status is {status}.")
    chosen = [entry for name, entry in every.items() if (name in only if only else entry.is_due)]
    return chosen[: agent.settings.max_targets]


def successes(agent: Agent, limit: int) -> list[Trace]:
    """Recent operations that went well, one for each sequence of tools."""
    recent = operations.newest_first(_RECENT, status="success")
    kinds = {o.tools: o.id for o in reversed(recent) if agent.settings.name in (None, o.agent)}
    return [operations.load(operation) for operation in list(kinds.values())[-limit:]]


def _samples(agent: Agent, target: Target, past: Progress | None) -> tuple[Trace, ...]:
    since = (past and past.merged_at) or 0
    ours = (o for o in targets.samples(target) if agent.settings.name in (None, o.agent))
    ids = [operation.id for operation in ours if operation.started_at >= since]
    return tuple(map(operations.load, ids[:SAMPLES]))


def _require_one_agent(agent: Agent) -> None:
    names = sorted({o.agent for o in operations.newest_first(_RECENT) if o.agent})
    if agent.settings.name is None and len(names) > 1:
        raise BadInputError(
            f"The traces are of several agents: {', '.join(names[:10])}. Set `name` in the [agent]"
            " table of ratchet.toml to the one in this repository."
        )
