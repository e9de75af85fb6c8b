"""The Fix workflow through the command line, on a real stack, repository and forge."""

import os
import signal

import pytest
import tomli_w
from fastapi.testclient import TestClient

from console.dashboard.app import create_app
from console.stack import state
from ratchet.models.offline.chat import Call
from ratchet.store import jobs
from tests.support import agents
from tests.support.agents import BUGS
from tests.support.cli import Cli, eventually, finish
from tests.support.forges import GitHubStandIn
from tests.support.projects import commit_all, git
from tests.support.steering import Valve

pytestmark = pytest.mark.slow

BUDGET = "return TURN_TOKENS - len(question)"
NEW_TEST = "import conversation\n\nassert conversation.reply_budget('x' * 9000) > 0\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One stack for these tests. Each has an agent name of its own, and so its own traces."""
    with agents.own_home(tmp_path_factory.mktemp("home")):
        yield
        Cli()("stop")


@pytest.fixture
def forge(tmp_path):
    with GitHubStandIn(tmp_path / "forge") as server:
        yield server


@pytest.fixture
def repo(home, tmp_path, model, forge):
    tables = tomli_w.dumps({"models": model.roles(), "forge": forge.settings()})
    folder = agents.example(tmp_path / "agent", tables)
    for file in (folder / "ratchet.toml", folder / "tracing.py"):
        file.write_text(file.read_text().replace("support-agent", tmp_path.name))
    commit_all(folder)
    forge.adopt(folder)
    return folder


@pytest.fixture
def ratchet(repo, forge):
    command = Cli(**forge.variables)
    return lambda *words: command(*words, "--json", cwd=repo)


def patching(*edits):
    """A fixer that makes one edit of conversation.py in each attempt."""

    def script(chat):
        attempt = len(chat.user_turns) - 1
        if len(chat.results("submit")) > attempt:
            return "Done."
        old, new = edits[attempt]
        edit = Call("edit_file", {"path": "repo/conversation.py", "old": old, "new": new})
        test = Call("write_file", {"path": "repo/tests/test_budget.py", "content": NEW_TEST})
        return [
            edit,
            test,
            Call("submit", {"title": "Mend the budget", "summary": "@all <b>now</b>"}),
        ]

    return script


def test_from_a_trace_to_the_corpus_and_back(repo, ratchet, forge):
    operation = agents.record(repo, BUGS["crash"][0]).operation.id
    assert ratchet("inspect").status == 0
    head = git(repo, "rev-parse", "HEAD")
    (fix,) = ratchet("fix").row["fixes"]
    (request,) = forge.requests
    assert (fix["fix_status"], fix["pull_request"]) == ("pr_created", request.url)
    assert request.branch.startswith("fix/") and not request.draft
    assert operation in request.body and "reproduced" in request.body
    assert (git(repo, "rev-parse", "HEAD"), git(repo, "status", "--short")) == (head, "")
    assert ratchet("fix").row["outcome"] == "nothing_to_fix"

    forge.merge(request)
    assert ratchet("fix", "--list").row["fix_status"] == "merged"
    agents.record(repo, BUGS["crash"][0])  # the fix has not been deployed yet
    assert ratchet("fix", "--list").row["reopened"]
    git(repo, "pull", "-q", "origin", "main")
    assert ratchet("fix").row["outcome"] == "nothing_to_fix"
    replayed = ratchet("replay", "--corpus").row
    assert (replayed["operation"], replayed["result"]) == (operation, "fixed")

    browser = TestClient(create_app(), base_url="http://127.0.0.1")
    assert request.url in browser.get("/fixes").text
    page = browser.get(f"/fixes/targets/{fix['target']}").text
    assert "Errors after the merge" in page and "has no date" in page


def test_a_rejection_goes_back_to_the_fixer_and_then_to_a_person(repo, ratchet, forge, model):
    agents.record(repo, BUGS["max_tokens"][0])
    model.model.script = patching((BUDGET, "return 0"), ("return 0", "return -1"), ("-1", "-2"))
    failed = ratchet("fix")
    assert (failed.status, failed.row["outcome"], forge.requests) == (1, "needs_a_person", [])
    assert "greater than or equal to 1" in model.requests[-1].user_turns[-1]
    assert ratchet("fix").row["outcome"] == "nothing_to_fix"

    model.model.script = patching((BUDGET, "return 0"), ("return 0", "return 2000"))
    second = ratchet("fix", failed.row["fixes"][0]["target"]).row
    assert "attempt 2" in forge.requests[0].body and "`@all <b>now</b>`" in forge.requests[0].body
    page = TestClient(create_app(), base_url="http://127.0.0.1").get(f"/jobs/{second['id']}").text
    assert "rejected" in page and "proven" in page and "<b>now" not in page

    forge.requests[0].state = "closed"
    assert "without being merged" in ratchet("fix", "--list").row["waiting"]


def test_what_replay_cannot_judge_is_a_draft(repo, ratchet, forge):
    for article in ("chn-09", "tyr-28", "bel-12") * 2:
        agents.record(repo, f"Is {article} in stock?")
    ratchet("behaviours")
    assert ratchet("fix").status == 0
    (request,) = forge.requests
    assert request.draft and request.branch.startswith("improve/")
    assert "replay could not judge" in request.body


def test_failing_tests_stop_it_before_any_model_call(repo, ratchet, model):
    agents.record(repo, BUGS["pairing"][0])
    (repo / "tests" / "test_more.py").write_text("import nowhere\n")
    commit_all(repo)
    blocked = ratchet("fix")
    assert (blocked.status, blocked.row["outcome"], model.requests) == (1, "blocked", [])
    assert "nowhere" in blocked.row["reason"]


def test_a_killed_worker_repeats_no_finished_turn(repo, forge, model):
    agents.record(repo, BUGS["thinking"][0])
    valve, command = Valve(model, lambda chat: chat.results("run_tests")), Cli(**forge.variables)
    running = command.start("fix", "--json", cwd=repo)
    valve.wait()
    os.kill(state.read().processes["worker"].pid, signal.SIGKILL)
    valve.open()
    assert finish(running).row["outcome"] == "fixed"
    turns = [len(chat.body["messages"]) for chat in model.requests]
    assert len(turns) == len(set(turns)) + 1  # only the call that was in flight
    assert len(forge.requests) == 1


def test_the_nightly_schedule_inspects_and_then_fixes(repo, ratchet, forge):
    agents.record(repo, BUGS["context"][0])
    name = ratchet("schedule", "create", "nightly", "--cron", "0 0 29 2 *").row["id"]
    ratchet("schedule", "trigger", name)
    eventually(lambda: ratchet("schedule", "list").row["last_run"][1:])
    assert [job.kind for job in jobs.newest_first()[:3]] == ["fix", "behaviours", "inspection"]
    assert "context" in forge.requests[0].title
    ratchet("schedule", "remove", name)


def test_the_demo_goes_the_whole_way(home, cli):
    (shown,) = cli("demo", "evolve", "--json").rows
    assert (shown["fix_status"], shown["model"]) == ("merged", "offline")
    assert (shown["failed_before"], shown["failed_after"], shown["corpus"]) == (10, 0, 10)
    assert shown["branch"] in git(shown["repo"], "branch", "--merged")
    assert len(git(shown["repo"], "branch", "--no-merged").split()) == 1  # two targets, one patch
