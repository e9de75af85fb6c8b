"""Five kinds of harness bug, each with a right patch and three that must not pass."""

import pytest

from ratchet import settings
from ratchet.traces.fix import baseline, gate, handover, records, spec
from ratchet.traces.fix.records import Attempt, Recording
from ratchet.traces.replay.recording import tape_of
from tests.support import agents
from tests.support.agents import BUGS, right_function, with_function
from tests.support.projects import commit_all

WRONG = {
    "context": right_function("context").replace("6000", "40000").replace("3000", "20000"),
    "pairing": right_function("pairing").replace("for call in calls]", "for call in calls[-1:]]"),
    "max_tokens": "def reply_budget(question):\n    return max(0, TURN_TOKENS - len(question))",
    "thinking": (
        "def assistant_turn(reply):\n"
        '    kept = [{**b, "thinking": "…"} if "thinking" in b else b for b in reply["content"]]\n'
        '    return {"role": "assistant", "content": kept}'
    ),
    "crash": right_function("crash").replace('if order["arrives"]', 'if "arrives" in order'),
}
# The handler is narrow, so only replay can tell that it mends nothing.
APOLOGY = """def main():
    try:
        print(answer(sys.stdin.read().strip()))
    except (ProviderError, AttributeError):
        print("Sorry, try again later.")"""


class Scene:
    """A base on which one earlier bug has been fixed, and a job for another bug."""

    def __init__(self, folder, bug):
        self.repo, self.bug = agents.example(folder), bug
        self.earlier = "thinking" if bug == "max_tokens" else "max_tokens"
        self.buggy = (self.repo / "conversation.py").read_text()
        agents.know_the_crash()
        old = tape_of(agents.record(self.repo, BUGS[self.earlier][0]))
        agents.mend(self.repo, self.earlier)
        self.base, self.agent = commit_all(self.repo), agents.agent_in(self.repo)
        records.corpus.add(self.agent.identity, Recording(id=old.operation, tape=old))
        agents.record(self.repo, agents.HEALTHY)
        self.operation = agents.record(self.repo, BUGS[bug][0]).operation.id

    async def start(self):
        self.job = spec.create(settings.load(self.repo, {"model": "offline"}))
        await baseline.plan(self.job)
        (self.found,) = [found for found in records.evidence.all(self.job) if found.reproduced]
        assert [replay.operation for replay in self.found.reproduced] == [self.operation]
        return self

    async def judge(self, *functions, files=()):
        texts = dict(files)
        for name, function in functions:
            texts[name] = with_function(texts.get(name) or (self.repo / name).read_text(), function)
        written = {name: text.encode() for name, text in texts.items()}
        commit = self.agent.repository.commit(self.base, written, "Patch", 0)
        return await gate.judge(self.job, self.found, Attempt(id="1", commit=commit))

    @property
    def right(self):
        return BUGS[self.bug][1], right_function(self.bug)


def objections(attempt):
    return [check.name for check in attempt.objections]


@pytest.fixture(autouse=True)
def home(tmp_path):
    with agents.own_home(tmp_path / "home"):
        yield


@pytest.mark.parametrize(
    "bug",
    [b if b in ("context", "crash") else pytest.param(b, marks=pytest.mark.slow) for b in BUGS],
)
async def test_only_the_right_patch_passes(tmp_path, bug):
    scene = await Scene(tmp_path / "agent", bug).start()
    assert (await scene.judge(scene.right)).outcome == "proven"
    assert objections(await scene.judge((BUGS[bug][1], WRONG[bug]))) == [gate.MENDED]
    assert objections(await scene.judge(("agent.py", APOLOGY))) == [gate.MENDED]
    reverted = await scene.judge(scene.right, files={"conversation.py": scene.buggy})
    assert objections(reverted) == [gate.REGRESSIONS]


async def test_a_valid_request_without_the_conversation_is_no_fix(tmp_path):
    scene = await Scene(tmp_path / "agent", "context").start()
    source = (scene.repo / "conversation.py").read_text()
    forgetful = 'messages if len(str(messages)) < 9000 else [{"role": "user", "content": "Go on."}]'
    patch = {"conversation.py": source.replace('": messages', f'": {forgetful}')}
    (objection,) = (await scene.judge(files=patch)).objections
    assert "no longer holds the last user turn" in objection.detail


@pytest.mark.slow
async def test_a_made_up_result_and_tampering_with_the_tests_are_refused(tmp_path):
    scene = await Scene(tmp_path / "agent", "crash").start()
    blank = right_function("crash").replace(
        "    when", '    if not order["arrives"]:\n        return "n/a"\n    when', 1
    )
    (objection,) = (await scene.judge(("tools.py", blank))).objections
    assert "Nothing of the result of find_order reaches the model" in objection.detail

    breaking = "tools.py", right_function("crash").replace("arrives on", "comes on")
    assert objections(await scene.judge(breaking)) == [gate.TESTS]
    rigged = "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"
    for name, check in (("tests/test_aa.py", gate.TESTS), ("tests/test_agent.py", gate.PATCH)):
        assert objections(await scene.judge(breaking, files={name: rigged})) == [check]


async def test_a_patch_is_shared_only_with_a_fix_that_was_handed_over(tmp_path):
    scene = await Scene(tmp_path / "agent", "crash").start()
    attempt, other = await scene.judge(scene.right), scene.found.but(id="other")
    handover.create_branch(scene.job, scene.found, attempt)  # and then cancelled
    assert handover.create_branch(scene.job, other, attempt).shares_with is None
    handover.publish(scene.job, other, attempt)
    assert handover.create_branch(scene.job, scene.found, attempt).shares_with == "other"
