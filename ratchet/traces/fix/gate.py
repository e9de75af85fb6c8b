"""The gate: the trace fails on the base and passes on the patch, and nothing else breaks."""

from collections.abc import Sequence

from ratchet.suites import is_test
from ratchet.text import clip, counted
from ratchet.traces.fix import guards, records
from ratchet.traces.fix.records import Attempt, Check, Evidence, TestRun
from ratchet.traces.fix.spec import spec_of
from ratchet.traces.replay.verdict import Replay

PATCH = "The patch hides no error and leaves the tests alone"
BASE = "The trace fails on the base"
MENDED = "The trace passes on the patch"
REGRESSIONS = "The regression corpus passes"
TESTS = "The tests pass"


async def run_tests(job: str, commit: str) -> TestRun:
    """Stored, so that the fixer reads the same words when its conversation is resumed."""
    agent = spec_of(job).agent()
    tree = agent.repository.tree_id(commit, "") or commit
    if records.test_runs.find(job, tree) is None:
        passed, output = await agent.test(commit)
        records.test_runs.add(job, TestRun(id=tree, passed=passed, output=output))
    return records.test_runs.get(job, tree)


async def judge(job: str, found: Evidence, attempt: Attempt) -> Attempt:
    """The attempt with its checks. A patch that the guards refuse is not run."""
    spec = spec_of(job)
    agent, commit = spec.agent(), attempt.commit
    if commit is None:
        return attempt.but(checks=(Check(name=PATCH, passed=False, detail=attempt.summary),))
    patch = guards.changes(agent.repository, spec.base, commit)
    if objections := list(guards.objections(patch, agent.settings, agent.folder)):
        return attempt.but(checks=(Check(name=PATCH, passed=False, detail=" ".join(objections)),))

    samples = [replay.operation for replay in found.reproduced]
    ground = records.groundwork.get(job, "groundwork")
    tapes = [kept.tape for kept in records.recordings.get_all(job, (*samples, *ground.passing))]
    replays = await agent.replay(commit, tapes)
    mended, earlier = replays[: len(samples)], replays[len(samples) :]
    regressions = _all_fixed(REGRESSIONS, earlier)
    if ground.stale:
        left_out = f"Left out, since the base fails them too: {', '.join(ground.stale[:10])}."
        regressions = regressions.but(detail=f"{regressions.detail} {left_out}")
    checks = (
        Check(name=PATCH, passed=True, detail=f"{counted(len(patch), 'file')} changed."),
        _on_base(found),
        _all_fixed(MENDED, mended)
        if samples
        else Check(name=MENDED, passed=None, detail="Not judged."),
        regressions,
        await _tests(job, commit, [change.path for change in patch if is_test(change.path)]),
    )
    return attempt.but(checks=checks, replays=tuple(mended))


def _on_base(found: Evidence) -> Check:
    if reproduced := found.reproduced:
        detail = f"{len(reproduced)} of {counted(len(found.replays), 'operation')} reproduced."
        return Check(name=BASE, passed=True, detail=detail)
    why = found.replays[0].reason if found.replays else "There is no trace of it."
    return Check(name=BASE, passed=None, detail=f"It was not reproduced. {why}")


def _all_fixed(name: str, replays: Sequence[Replay]) -> Check:
    if not (failed := [replay for replay in replays if replay.result != "fixed"]):
        return Check(name=name, passed=True, detail=f"{counted(len(replays), 'operation')} passed.")
    first = failed[0]
    detail = f"{len(failed)} of {len(replays)} failed. Operation {first.operation}: {first.reason}"
    return Check(name=name, passed=False, detail=f"{detail}\n{clip(first.output, 1500)}".strip())


async def _tests(job: str, commit: str, new_tests: Sequence[str]) -> Check:
    """Also without the patch's own tests, which could tamper with the others."""
    run = await run_tests(job, commit)
    if run.passed and new_tests:
        repository = spec_of(job).agent().repository
        run = await run_tests(job, repository.commit(commit, dict.fromkeys(new_tests), "Trial", 0))
    if run.passed:
        return Check(name=TESTS, passed=True, detail=clip(run.output.rpartition("\n")[2], 200))
    return Check(name=TESTS, passed=False, detail=f"The tests fail.\n{clip(run.output, 3000)}")
