"""Bad input gets one message and exit status 2, before anything is spent."""

import shutil

import pytest

from tests.support.projects import appliance_project, commit_all, git, write


def no_repository(repo):
    shutil.rmtree(repo / ".git")


def no_commit(repo):
    no_repository(repo)
    git(repo, "init", "-q")


def utf_16(repo):
    write(repo, {"skill/references/kettle.md": "# Kettle\n".encode("utf-16")})
    commit_all(repo)


def with_packages(repo):
    with (repo / "ratchet.toml").open("a") as file:
        file.write('packages = ["@antv/g2@5.4.8"]\n')


@pytest.mark.parametrize(
    ("spoil", "arguments", "variables", "said"),
    [
        (no_repository, [], {}, "not in a git checkout"),
        (no_commit, [], {}, "has no commit yet"),
        (lambda repo: (repo / "ratchet.toml").unlink(), [], {}, "ratchet init"),
        (lambda repo: write(repo, {"cases.json": "[{"}), [], {}, "cases.json"),
        (utf_16, [], {}, "skill/references/kettle.md:1: not UTF-8"),
        (with_packages, [], {"RATCHET_BROWSER": "/no/such/browser"}, "RATCHET_BROWSER"),
        (None, [], {"STAND_IN_KEY": ""}, "STAND_IN_KEY is not set"),
        (None, [], {"TEMPORAL_ADDRESS": "127.0.0.1:99999"}, "as HOST:PORT"),
        (None, ["--ids", "oven-1"], {}, "No case has the id oven-1"),
        (None, ["--budget-usd", "0.01"], {}, "too small for one round"),
    ],
)
def test_bad_input(cli, model, tmp_path, spoil, arguments, variables, said):
    repo = appliance_project(tmp_path, model)
    if spoil:
        spoil(repo)

    ran = cli("run", "--json", *arguments, cwd=repo, **variables)

    assert (ran.status, ran.out, model.requests) == (2, "", [])
    assert said in ran.err and ran.err.count("Error:") == 1 and "Traceback" not in ran.err
