"""A library that is not yet published."""

import json
import subprocess

import pytest

from ratchet import toolchain
from ratchet.errors import BadInputError
from ratchet.verify import runners
from ratchet.verify.browser import local_packages, packages
from ratchet.verify.settings import Verification
from tests.support.projects import commit_all, git, write

EXAMPLE = "import { word } from '@acme/words';\ndocument.body.append(word.toUpperCase());\n"


def library(folder, word):
    manifest = {"name": "@acme/words", "version": "1.0.0", "scripts": {"prepare": "touch ran"}}
    source = f"export const word = {json.dumps(word)};"
    write(folder, {"package.json": json.dumps(manifest), "index.js": source})


@pytest.mark.slow
def test_each_command_sees_the_library_as_it_is(cli, tmp_path):
    repo = tmp_path / "my 库"
    toml = '[skills.words]\npath = "skill"\npackages = ["./lib"]\n'
    skill = f"---\nname: skill\ndescription: Words\n---\n\n```js\n{EXAMPLE}```\n"
    write(repo, {"ratchet.toml": toml, "skill/SKILL.md": skill, "a.js": EXAMPLE})
    for word, status in (("Hello", 0), (None, 1)):
        library(repo / "lib", word)
        assert cli("check", cwd=repo / "skill").status == status
        assert cli("render", "a.js", "--package", "file:lib", cwd=repo).status == status
    assert not (repo / "lib/ran").exists()

    commit_all(repo)
    write(repo, {"lib/README.md": "Words"})
    assert cli("check", "--since", "HEAD", cwd=repo).status == 0  # its fault is old
    library(repo / "lib", "Hello")
    commit_all(repo)
    library(repo / "lib", None)
    assert cli("check", "--since", "HEAD", cwd=repo).status == 1
    library(repo / "lib", "Hello")
    git(repo, "mv", "lib", "moved")
    write(repo, {"ratchet.toml": toml.replace("./lib", "./moved")})
    assert cli("check", "--since", "HEAD", cwd=repo).status == 0


async def test_a_job_keeps_the_library_that_it_started_with(run, tmp_path):
    library(tmp_path / "lib", "Hello")
    pinned = runners.pin(Verification(packages=("./lib",), root=tmp_path))
    subprocess.run([toolchain.require("npm"), "pack", "./lib"], cwd=tmp_path, check=True)
    library(tmp_path / "lib", None)

    assert (await run(EXAMPLE, packages=pinned.packages)).verdict == "pass"
    later = runners.pin(Verification(packages=("./lib",), root=tmp_path))
    assert {(await run(EXAMPLE, packages=later.packages)).verdict for _ in range(4)} == {"error"}
    assert runners.pin(pinned) == pinned and packages.install(pinned.packages).sources == {}
    (renamed,) = local_packages.snapshot(("mine@acme-words-1.0.0.tgz",), tmp_path)
    assert renamed.startswith("mine@packed:")


def test_only_paths_are_local(tmp_path):
    others = ("a", "a@~1.2", "@a/b@^5", "a@npm:b@1", "user/repo", "https://example.com/a@1/b.tgz")
    assert local_packages.snapshot(others, tmp_path) == others
    with pytest.raises(BadInputError, match="no folder with a package"):
        local_packages.snapshot(("@a/b@../gone",), tmp_path)
    with pytest.raises(BadInputError, match="machine that started the job"):
        packages.install(("a@packed:00",))
