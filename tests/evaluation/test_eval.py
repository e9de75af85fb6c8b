import json
from itertools import count

import pytest

from ratchet.models.offline.chat import Call
from ratchet.models.offline.server import error_response
from tests.support.projects import TOPICS, appliance_project, commit_all, document, git, write


def teach(repo, topic, command):
    write(repo, {f"skill/references/{topic}.md": document(topic, command)})


def tasks(model):
    return [chat.opening for chat in model.requests if len(chat.body["messages"]) == 1]


def test_the_working_tree_is_measured_and_nothing_is_changed(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, each=6, sample=2)
    teach(repo, "kettle", "start")
    teach(repo, "toaster", "launch")

    ran = cli("eval", "--json", cwd=repo)

    assert ran.status == 1, ran.err
    assert len(ran.rows) == 24  # neither sampled nor held out
    failed = [row for row in ran.rows if row["verdict"] != "pass"]
    assert [row["id"] for row in failed] == [f"toaster-{n}" for n in range(6)]
    assert failed[0]["verdict"] == "mismatch" and "start toaster" in failed[0]["error"]
    assert failed[0]["documents"][:2] == ["SKILL.md", "references/toaster.md"]
    assert "18 of 24 cases pass (75%)" in ran.err
    assert git(repo, "branch", "--format=%(refname:short)") == "main"
    assert git(repo, "diff", "--cached", "--name-only") == ""


def test_a_regression_is_confirmed_on_the_affected_cases_alone(cli, model, tmp_path):
    repo = appliance_project(tmp_path / "repo", model, top_documents=1)
    teach(repo, "kettle", "start")
    commit_all(repo)
    teach(repo, "toaster", "launch")

    ran = cli("eval", "--base", "HEAD~1", "--summary", tmp_path / "out.md", cwd=repo)

    assert ran.status == 1, ran.err
    assert ran.out.startswith("## `appliances` against `HEAD~1`: 2 regressions\n")
    assert "| 4 | 50% | 50% | 2 | 2 |" in ran.out
    assert "### Fixed\n\n`kettle-0`, `kettle-1`" in ran.out
    assert "### Broken\n\n- `toaster-0`: `mismatch: " in ran.out
    assert (tmp_path / "out.md").read_text() == ran.out
    assert not any("blender" in task or "freezer" in task for task in tasks(model))


@pytest.mark.slow
def test_a_failure_that_does_not_recur_is_no_regression(cli, model, tmp_path):
    repo, answers = appliance_project(tmp_path, model, wrong=(), top_documents=1), count()
    write(repo, {"skill/references/kettle.md": document("kettle", "start") + "\nMind the steam.\n"})
    model.model.script = lambda chat: "Sorry." if next(answers) == 0 else None

    ran = cli("eval", "--base", "main", "--json", cwd=repo)

    assert ran.status == 0, ran.err
    assert [(row["verdict"], row["change"]) for row in ran.rows] == [("pass", "same")] * 2
    assert sorted(row["flaky"] for row in ran.rows) == [False, True]


@pytest.mark.slow
def test_an_earlier_evaluation_supplies_the_base_and_what_each_case_read(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=(), each=1, top_documents=1)
    detour = [Call("read_documents", {"paths": ["references/kettle.md", "references/freezer.md"]})]
    model.model.script = lambda chat: (
        detour if "freezer" in chat.opening and not chat.results("read_documents") else None
    )
    assert cli("eval", cwd=repo).status == 0
    model.requests.clear()
    write(repo, {"skill/references/kettle.md": document("kettle", "start") + "\nMind the steam.\n"})

    ran = cli("eval", "--base", "main", "--json", cwd=repo)

    assert [row["id"] for row in ran.rows] == ["kettle-0", "freezer-0"], ran.err
    assert len(tasks(model)) == 2


@pytest.mark.slow
def test_a_passing_case_that_met_no_change_is_not_run_at_the_base(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, each=1, topics=TOPICS[:2], top_documents=1)
    teach(repo, "kettle", "start")

    ran = cli("eval", "--base", "main", "--full", "--json", cwd=repo)

    assert [row["change"] for row in ran.rows] == ["fixed", "same"], ran.err
    assert sum("toaster" in task for task in tasks(model)) == 1


def test_a_change_that_reaches_no_case_costs_nothing(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model)
    write(repo, {"skill/scripts/unused.sh": "true\n"})

    ran = cli("eval", "--base", "main", cwd=repo)

    assert (ran.status, model.requests) == (0, []), ran.err
    assert "None of the 8 cases is affected" in ran.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "reached"),
    [
        (lambda repo: (repo / "skill/references/toaster.md").unlink(), ["toaster"]),
        (lambda repo: write(repo, {"skill/SKILL.md": "# Appliances, anew\n"}), TOPICS),
    ],
)
def test_deleted_documents_and_the_main_one_reach_their_cases(
    cli, model, tmp_path, change, reached
):
    repo = appliance_project(tmp_path, model, wrong=(), each=1, top_documents=1)
    change(repo)

    ran = cli("eval", "--base", "main", "--json", cwd=repo)

    assert [row["id"] for row in ran.rows] == [f"{topic}-0" for topic in reached], ran.err


@pytest.mark.slow
def test_a_fault_of_ours_is_neither_a_pass_nor_a_regression(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=(), each=1, top_documents=1)
    teach(repo, "kettle", "launch")
    model.intercept = lambda chat: error_response(400, "invalid_request_error", "too long")

    ran = cli("eval", "--base", "main", "--json", cwd=repo)

    assert (ran.status, ran.row["verdict"], ran.row["change"]) == (2, "inconclusive", "undecided")


@pytest.mark.slow
def test_the_same_command_goes_on_with_a_paused_evaluation(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, wrong=(), each=1, concurrency=1)
    broke = error_response(402, "billing_error", "no credit")
    model.intercept = lambda chat: broke if len(model.requests) > 3 else None
    stopped = cli("eval", "--json", cwd=repo)
    assert stopped.status == 2 and "spend limit" in stopped.err
    model.intercept, paid = None, len(model.requests)

    ran = cli("eval", "--json", "--budget-usd", 30, cwd=repo)

    assert (ran.status, len(ran.rows)) == (0, 4), ran.err
    assert "Going on with" in ran.err
    assert len(model.requests) - paid == 4 * 3 - 3


def test_without_the_skill_the_model_sees_none_of_it(cli, model, tmp_path):
    # The editor and the judge are never called, so their missing key does not matter.
    repo = appliance_project(tmp_path, model, each=1, models={"generator": model.role()})

    ran = cli("eval", "--retrieval", "none", "--ids", "toaster-0", "--json", cwd=repo)

    assert (ran.status, ran.row["documents"]) == (1, []), ran.err
    assert not any("Appliances" in json.dumps(c.body) or "tools" in c.body for c in model.requests)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--base", "nowhere"], "'nowhere' names no commit"),
        (["--base", "main", "--retrieval", "none"], "nothing to compare"),
        (["--retrieval", "context7"], "needs `context7_library`"),
        (["--summary", "skill"], "is a folder"),
        (["--budget-tokens", "10"], "too small for one round"),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, model, tmp_path, arguments, said):
    ran = cli("eval", *arguments, cwd=appliance_project(tmp_path, model))

    assert (ran.status, model.requests) == (2, [])
    assert said in ran.err
