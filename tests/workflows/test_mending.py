import json
from pathlib import Path

import pytest
import tomli_w

from ratchet.check.mend.records import endings
from ratchet.models.offline.chat import tagged
from ratchet.store import jobs
from tests.support.cli import finish
from tests.support.projects import commit_all, git, write
from tests.support.skills import MAIN, PYTHON, page
from tests.support.steering import Valve, reaches

ROOT = "import math\nprint(math.sqrt(4))"
CUBE = "import math\nside = 3\nvolume = math.pow(side, 3)\nprint(volume)"


def project(folder, model, files, **skill):
    table = {"path": "notes", "command": PYTHON} | skill
    written = {"retry_seconds": 0.02, "models": model.roles(), "skills": {"notes": table}}
    write(folder, {"ratchet.toml": tomli_w.dumps(written), "notes/SKILL.md": MAIN} | files)
    commit_all(folder)
    return folder


def proposal(old, new):
    change = {"path": "roots.md", "replacements": [{"old": old, "new": new}]}
    edit = {"summary": "Mend it", "cases": [], "changes": [change]}
    return json.dumps({"root_cause": "A slip.", "diagnosis": "wrong_document", "edits": [edit]})


def test_broken_examples_become_a_pull_request_with_no_cases(cli, model, tmp_path):
    wrong = page(ROOT.replace("sqrt", "root"), CUBE.replace("pow", "power")).replace("\n", "\r\n")
    files = {
        "notes/roots.md": wrong,
        "notes/other.md": page("import os\nos.fly()", title="Flight"),
        "manual/roots.md": page(ROOT, CUBE),
    }
    repo = project(tmp_path, model, files, references=["manual"])

    ran = cli("check", "--fix", "--json", cwd=repo)

    *examples, end = ran.rows
    assert (ran.status, end["outcome"]) == (1, "partly_mended"), ran.err
    assert [(row["path"], row["line"], row["mended"]) for row in examples] == [
        ("other.md", 3, False),
        ("roots.md", 3, True),
        ("roots.md", 8, True),
    ]
    assert git(repo, "rev-list", "--count", f"main..{end['branch']}") == "2"
    assert git(repo, "status", "--porcelain") == ""
    git(repo, "switch", end["branch"])
    assert (repo / "notes/roots.md").read_bytes() == page(ROOT, CUBE).replace("\n", "\r\n").encode()
    request = Path(end["pull_request_file"]).read_text()
    assert "Mend 2 broken examples" in request
    assert "`other.md:3`" in request.partition("Still broken")[2]


def test_an_example_is_neither_hidden_nor_called_mended_until_it_runs(cli, model, tmp_path):
    repo = project(tmp_path, model, {"notes/roots.md": page(ROOT.replace("sqrt", "root"))})
    tries = [
        proposal("import math", "# Wrong: it fails\nimport math"),
        proposal("import math\nprint(math.root(4))", "pass"),
        proposal("math.root", "math.square_root"),
        proposal("math.root", "math.sqrt"),
    ]
    model.model.script = lambda chat: tries[len(chat.user_turns) - 1]

    ran = cli("check", "--fix", "--json", cwd=repo)

    assert (ran.status, ran.row["outcome"]) == (0, "mended"), ran.err
    told = [tagged(turn, "reason")[0].text for turn in model.requests[-1].user_turns[1:]]
    expected = ("must stay complete", "too little", "square_root")
    assert all(words in reason for words, reason in zip(expected, told, strict=True))
    assert len(model.requests) == len(tries)
    assert ROOT in git(repo, "show", f"{ran.row['branch']}:notes/roots.md")


@pytest.mark.slow
def test_mended_examples_must_pass_the_guard_together(cli, model, tmp_path):
    wrong = page(ROOT.replace("sqrt", "root"))
    files = {"notes/a.md": wrong, "notes/b.md": wrong, "manual/roots.md": page(ROOT)}
    guard = "grep -rq math.root notes"
    repo = project(tmp_path, model, files, references=["manual"], guard_command=guard)

    ran = cli("check", "--fix", "--json", cwd=repo)

    assert ran.row["outcome"] == "partly_mended", ran.err
    assert git(repo, "diff", "--name-only", "main", ran.row["branch"]) == "notes/a.md"


@pytest.mark.slow
def test_an_escalation_reaches_the_examples_not_yet_tried(cli, model, tmp_path):
    wrong = page(ROOT.replace("sqrt", "root"), CUBE.replace("pow", "power"))
    files = {"notes/roots.md": wrong, "manual/roots.md": page(ROOT, CUBE)}
    repo, valve = project(tmp_path, model, files, references=["manual"]), Valve(model)
    command = cli.start("check", "--fix", "--json", cwd=repo)
    valve.wait()

    cli("escalate", jobs.newest_first()[0].id, "--model", "claude-opus-5-6")
    valve.open()

    assert finish(command).row["outcome"] == "mended"
    assert model.requests[-1].body["model"] == "claude-opus-5-6"


@pytest.mark.slow
def test_a_cancelled_mending_ends_and_leaves_no_branch(cli, model, tmp_path):
    repo = project(tmp_path, model, {"notes/roots.md": page(ROOT.replace("sqrt", "root"))})
    model.key = "another"
    job = cli("check", "--fix", "--json", cwd=repo).row["id"]

    cli("cancel", job)

    reaches(job, "finished")
    assert endings.get(job, job).outcome == "cancelled"
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


@pytest.mark.slow
def test_sound_examples_cost_nothing_and_need_no_settings_file(cli, tmp_path):
    write(tmp_path, {"notes/SKILL.md": MAIN + page(ROOT)})
    commit_all(tmp_path)

    ran = cli(
        "check", "notes", "--fix", "--command", PYTHON, "--model", "offline", "--json", cwd=tmp_path
    )

    assert (ran.status, ran.row["outcome"], ran.row["tokens"]) == (0, "sound", 0), ran.err
    assert git(tmp_path, "branch", "--format=%(refname:short)") == "main"


@pytest.mark.slow
def test_the_python_example_converges_under_the_command_verifier(cli):
    ran = cli("demo", "python", "--model", "offline", "--json")

    assert (ran.status, ran.row["outcome"]) == (0, "converged"), ran.err
    assert (ran.row["base_pass_rate"], ran.row["final_pass_rate"]) == (0.5, 1)
