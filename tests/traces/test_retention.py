import pytest

from ratchet import settings
from ratchet.store import database
from ratchet.store.trace_tables import errors, messages, spans
from ratchet.traces import operations, retention, targets, trends
from ratchet.traces.fix import baseline, spec
from ratchet.traces.patterns import counts
from ratchet.traces.tallies import DAY
from tests.support import agents
from tests.support.spans import NOW, failed, span, step, store

pytestmark = pytest.mark.usefixtures("empty_store")

OLD = -10 * DAY


def stored(table):
    with database.reading() as connection:
        return connection.execute(table.select()).all()


def test_old_operations_go_and_their_counts_stay(monkeypatch):
    monkeypatch.setattr(retention, "_PER_TRANSACTION", 2)
    store(failed("a", "the cursor is stale", OLD), failed("b", "529 Overloaded", OLD))
    store(step("c", at=OLD), failed("new", "529 Overloaded"))
    store(span(1, None, OLD, OLD + 1))  # a web server's, with no model call
    totals = counts.by_pattern(), trends.recent(DAY, 30)

    planned = retention.forget(NOW - DAY, dry_run=True)
    assert (planned.operations, len(stored(spans))) == (3, 5)
    assert retention.forget(NOW - DAY) == planned
    assert [row.operation for row in (*stored(spans), *stored(errors))] == ["new", "new"]
    assert [row.errors for row in stored(messages)] == [1]
    assert (counts.by_pattern(), trends.recent(DAY, 30)) == totals
    assert +trends.operations_by_status() == {"error": 1}


def test_the_samples_of_a_bug_stay_until_it_is_mended():
    store(*(failed(f"a{n}", "prompt is too long", OLD + n, agent="a") for n in range(7)))
    store(failed("b", "prompt is too long", OLD - 1, agent="b"))
    assert retention.forget(NOW).kept == 6
    assert [o.id for o in operations.newest_first(None)] == ["a6", "a5", "a4", "a3", "a2", "b"]
    targets.record(targets.Fix(id="context-overflow", status="merged", merged_at=NOW))
    assert retention.forget(NOW).operations == 6


def test_a_reopened_fix_keeps_what_came_after_its_merge(monkeypatch):
    store(*(failed(f"a{n}", "prompt is too long", OLD + n) for n in range(8)))
    targets.record(targets.Fix(id="context-overflow", status="merged", merged_at=NOW + OLD + 6.5))
    oldest_first = operations.newest_first(None)[::-1]
    monkeypatch.setattr(targets, "samples", lambda _: oldest_first)  # a behaviour's can be so
    retention.forget(NOW)
    assert [o.id for o in operations.newest_first(None)] == ["a7", "a4", "a3", "a2", "a1", "a0"]


async def test_the_evidence_of_a_running_fix_stays(tmp_path):
    repo = agents.example(tmp_path / "agent")
    trace = agents.record(repo, agents.BUGS["context"][0])
    await baseline.plan(spec.create(settings.load(repo)))
    later = trace.operation.started_at - NOW + 1
    store(*(failed(f"a{n}", "prompt is too long", later, agent="support-agent") for n in range(6)))
    assert retention.forget(NOW + DAY).operations == 1
    assert operations.load(trace.operation.id) == trace
