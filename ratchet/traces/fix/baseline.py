"""What is found out on the base, before any model is paid."""

from collections.abc import Iterable

from ratchet.record import Record
from ratchet.text import clip
from ratchet.traces.fix import gate, queue, records
from ratchet.traces.fix.records import Evidence, Groundwork, Recording
from ratchet.traces.fix.spec import spec_of
from ratchet.traces.patterns import catalogue
from ratchet.traces.patterns.matcher import Matcher
from ratchet.traces.replay.agent import Agent
from ratchet.traces.replay.recording import tapes_of
from ratchet.traces.replay.tape import Tape

_SUCCESSES = 10


class Item(Record):
    target: str
    title: str
    reproduced: bool


class Plan(Record):
    items: tuple[Item, ...] = ()
    notes: tuple[str, ...] = ()
    obstacle: str | None = None


async def plan(job: str) -> Plan:
    spec = spec_of(job)
    agent = spec.agent()
    agent.require("command", "test_command")
    if not (due := queue.due(agent, spec.only)):
        return Plan()
    if not (tested := await gate.run_tests(job, spec.base)).passed:
        said = clip(tested.output, 600)
        return Plan(obstacle=f"the tests fail in the sandbox before any patch: {said}")
    await _lay_groundwork(job, agent, spec.base)
    items, notes = [], []
    for entry in due:
        found, title = await _gather(job, agent, spec.base, entry), clip(entry.target.title, 150)
        # What replay could not see before the merge passes now too, mended or not.
        was_proven = entry.progress is not None and not entry.progress.draft
        if (
            entry.reopened
            and was_proven
            and all(replay.result == "fixed" for replay in found.replays)
        ):
            notes.append(f"{title}: it came back, but not on this commit. Is the fix deployed?")
        else:
            items.append(Item(target=found.id, title=title, reproduced=bool(found.reproduced)))
    return Plan(items=tuple(items), notes=tuple(notes))


async def _gather(job: str, agent: Agent, base: str, entry: queue.Entry) -> Evidence:
    target, (tapes, unplayable) = entry.target, tapes_of(entry.samples)
    _keep(job, tapes)
    replays = [*await agent.replay(base, tapes), *unplayable]
    if target.kind == "behaviour":  # a failure in a sample is not what it is about
        reason = "Replay serves the recorded replies, so it cannot show a change in behaviour."
        replays = [replay.but(result="inconclusive", reason=reason) for replay in replays]
    else:
        others = _failing_otherwise(entry)
        reason = "The error is a tool's, and the operation fails for another reason."
        replays = [
            r.but(result="inconclusive", reason=reason)
            if r.result == "reproduced" and r.operation in others
            else r
            for r in replays
        ]
    records.evidence.add(job, Evidence(id=target.id, target=target, replays=tuple(replays)))
    return records.evidence.get(job, target.id)


def _failing_otherwise(entry: queue.Entry) -> set[str]:
    """The samples in which the pattern's error neither ended the operation nor a model call."""
    matcher, others = Matcher([catalogue.get(entry.target.source)]), set()
    for trace in entry.samples:
        calls = (step.error for step in trace.steps if step.type == "call_llm")
        if not any(error and matcher.match(error) for error in (trace.operation.error, *calls)):
            others.add(trace.operation.id)
    return others


async def _lay_groundwork(job: str, agent: Agent, base: str) -> None:
    corpus = {kept.id: kept.tape for kept in records.corpus.all(agent.identity)}
    tapes = [*corpus.values(), *tapes_of(queue.successes(agent, _SUCCESSES))[0]]
    _keep(job, tapes)
    passing = [r.operation for r in await agent.replay(base, tapes) if r.result == "fixed"]
    stale = tuple(operation for operation in corpus if operation not in passing)
    records.groundwork.add(job, Groundwork(passing=tuple(passing), stale=stale))


def _keep(job: str, tapes: Iterable[Tape]) -> None:
    records.recordings.add(job, *(Recording(id=tape.operation, tape=tape) for tape in tapes))
