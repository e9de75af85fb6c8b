import time

import pytest

from ratchet import settings
from ratchet.store import trace_tables
from ratchet.traces import targets
from ratchet.traces.behaviours import scoring
from ratchet.traces.behaviours.behaviour import Behaviour, Suggestion, behaviours
from ratchet.traces.fix import baseline, queue, records, spec
from ratchet.traces.patterns import editing
from ratchet.traces.records import OWNER
from ratchet.traces.settings import TraceSettings
from tests.support import agents
from tests.support.spans import NOW, step, store

pytestmark = pytest.mark.usefixtures("empty_store")


@pytest.fixture
def repo(empty_store, tmp_path):
    editing.write(None, {"name": "stock", "category": "harness_bug", "tool_name": "check_stock"})
    return agents.example(tmp_path / "agent")


def merged(repo, target, at, **more):
    fix = records.Progress(id=target, job="earlier", status="merged", merged_at=at, **more)
    records.advance(agents.agent_in(repo).identity, fix)


async def test_another_bugs_failure_proves_nothing_about_a_tools_error(repo):
    operation = agents.record(repo, agents.BUGS["max_tokens"][0]).operation
    at = operation.started_at - NOW
    store(step(operation.id, "call_tool", at, tool_name="check_stock", error="no such record"))
    plan = await baseline.plan(spec.create(settings.load(repo)))
    reproduced = {item.target: item.reproduced for item in plan.items}
    assert reproduced == {"max-tokens-out-of-range": True, "stock": False}


async def test_a_bug_that_replay_never_saw_is_tried_again_when_it_comes_back(repo):
    merged(repo, "stock", time.time(), draft=True)
    agents.record(repo, "Is bel-12 in stock?")
    plan = await baseline.plan(spec.create(settings.load(repo)))
    assert [item.target for item in plan.items] == ["stock"]


def test_a_behaviour_reopens_while_it_is_unhealthy_since_the_merge(repo):
    texts = dict.fromkeys(("title", "root_cause", "suggested_fix", "model"), "x")
    advice = Suggestion(id="sql.1", severity="critical", faults=("low_success_rate",), **texts)
    sql = Behaviour(id="sql", name="SQL", description="", model="x", suggestions=(advice,))
    behaviours.add(OWNER, sql)
    merged(repo, "sql.1", NOW, draft=True)

    def due_after(number, status, at):
        fields = {"status": status, "agent": "support-agent"}
        store(*(step(f"{at}-{n}", "operation", at, **fields) for n in range(number)))
        with trace_tables.writing() as connection:
            connection.execute(trace_tables.operations.update().values(behaviour="sql"))
        scoring.rescore(TraceSettings())
        due = [entry.target.id for entry in queue.due(agents.agent_in(repo), ())]
        assert targets.get("sql.1").fix.reopened == bool(due)
        return due

    assert due_after(20, "error", -9) == []
    assert due_after(4, "error", 1) == []
    assert due_after(1, "success", 2) == ["sql.1"]
    assert due_after(20, "success", 3) == []
