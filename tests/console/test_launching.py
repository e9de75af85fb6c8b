"""Commands share a subject's unfinished job, and never pay for it twice."""

import threading

import pytest

from console import launching
from console.output import Output
from ratchet.machine import machine
from ratchet.store import jobs
from tests.support.cli import finish
from tests.support.projects import appliance_project
from tests.support.spans import empty_store  # noqa: F401
from tests.support.steering import Valve


@pytest.mark.usefixtures("empty_store")
def test_a_home_that_the_lock_makes_is_private():
    with launching.lock("a skill", Output()):
        assert machine().home.stat().st_mode & 0o777 == 0o700


def test_a_command_says_that_it_waits_for_another(monkeypatch):
    monkeypatch.setattr(launching, "_PATIENCE", 0)
    output, said = Output(), threading.Event()
    monkeypatch.setattr(output, "say", lambda _: said.set())

    def second():
        with launching.lock("a skill", output):
            pass

    with launching.lock("a skill", Output()):
        (waiting := threading.Thread(target=second)).start()
        assert said.wait(30) and waiting.is_alive()
    waiting.join()


@pytest.mark.slow
def test_commands_that_start_together_share_one_job(cli, model, tmp_path):
    repo, valve = appliance_project(tmp_path, model, wrong=(), each=1), Valve(model)

    started = [cli.start("eval", "--json", cwd=repo) for _ in range(3)]
    for process in started:
        next(line for line in process.stderr if line.startswith(("Started", "Going on")))
    valve.open()

    assert len({finish(process).row["job"] for process in started}) == 1
    assert len(model.requests) == 4 * 3


@pytest.mark.slow
def test_going_on_takes_a_higher_budget_from_the_command_line_alone(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, (), streak=3, models=model.roles(max_tokens=256))
    job = cli("run", "--json", "--budget-tokens", 30_000, cwd=repo).row["id"]

    assert cli("run", "--json", cwd=repo).row["state"] == "paused"
    lower = cli("run", "--json", "--budget-tokens", 20_000, cwd=repo)
    assert "stays at $20.00 and 30,000 tokens" in lower.err
    assert jobs.get(job).status.budget.tokens == 30_000
    higher = cli("run", "--json", "--budget-tokens", 1_000_000, cwd=repo)

    assert (higher.row["id"], higher.row["outcome"]) == (job, "converged")
