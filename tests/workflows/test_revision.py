import pytest

from tests.support.forges import GitHubStandIn
from tests.support.projects import appliance_project, commit_all, git, write
from tests.workflows.test_campaign import is_editor, task


@pytest.mark.slow
def test_a_review_updates_the_same_request_and_is_remembered(cli, model, tmp_path):
    repo = tmp_path / "repo"
    with GitHubStandIn(tmp_path / "forge") as forge:
        appliance_project(repo, model, ("kettle", "toaster"), each=1, forge=forge.settings())
        forge.adopt(repo)
        first = cli("run", "--json", cwd=repo, **forge.variables).row
        branch = first["branch"]
        assert cli("revise", first["id"], "--drop", "9.9z").status == 2
        write(repo, {"README.md": "Moved on.\n"})
        newer = commit_all(repo)
        git(repo, "push", "-q", "origin", "main")

        review = ["--drop", "1.1a", "--why", "We say launch.", "--onto", "main", "--json"]
        ran = cli("revise", first["id"], *review, **forge.variables)

        assert (ran.status, ran.row["branch"], ran.row["final_pass_rate"]) == (0, branch, 0.75)
        (request,) = forge.requests
        assert "Dropped in review" in request.body and "50% to 75%" in request.title
        assert git(forge.bare, "rev-parse", f"{branch}^") == newer
        assert git(forge.bare, "diff", "--name-only", "main", branch).endswith("toaster.md")

        git(repo, "push", "-q", "origin", "main:release")
        review = ["--drop", "1.2a", "--onto", "origin/release", "--json"]
        ran = cli("revise", first["id"], *review, **forge.variables)

        assert (ran.row["outcome"], len(forge.requests)) == ("no_gain", 1), ran.err
        assert "Withdrawn" in request.title and "We say launch." in request.body
        assert request.base == "release"
        assert git(forge.bare, "diff", "main", branch) == ""
        assert git(repo, "branch", "--format=%(refname:short)").split() == ["main", branch]

        model.requests.clear()
        cli("run", "--ids", "kettle-0", "--max-cycles", "1", cwd=repo, **forge.variables)
        assert "We say launch." in next(filter(is_editor, model.requests)).opening


@pytest.mark.slow
def test_a_proven_edit_outlives_one_lucky_pass_of_its_case(cli, model, tmp_path):
    repo = appliance_project(tmp_path, model, ("kettle", "toaster"), each=1)
    first, luck = cli("run", "--json", cwd=repo).row, iter(["start toaster"])
    model.model.script = lambda chat: next(luck, None) if "toaster" in task(chat) else None

    ran = cli("revise", first["id"], "--drop", "1.1a", "--json")

    assert (ran.row["outcome"], ran.row["final_pass_rate"]) == ("improved", 0.75), ran.err


@pytest.mark.slow
def test_the_guard_command_must_accept_what_a_review_leaves(cli, model, tmp_path):
    guard = {"guard_command": "! test -f NEW_RULE || ! grep -r 'start kettle' skill"}
    repo = appliance_project(tmp_path, model, each=1, skill=guard)
    first = cli("run", "--json", cwd=repo).row
    write(repo, {"NEW_RULE": ""})
    commit_all(repo)

    ran = cli("revise", first["id"], "--onto", "main", "--json")

    cli("cancel", ran.row["id"])
    assert ran.row["state"] == "paused" and "on the edits that are left" in ran.err
