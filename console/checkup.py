"""Tries each part that a campaign needs, without spending anything."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from console.output import Output
from console.stack import connection
from ratchet import settings, toolchain
from ratchet.campaign import snapshot
from ratchet.cases.files import read_cases
from ratchet.errors import BadInputError, RatchetError
from ratchet.git import publisher
from ratchet.git.repository import Repository
from ratchet.machine import machine
from ratchet.settings import FILE_NAME, Project, Settings
from ratchet.store import database
from ratchet.text import clip, counted
from ratchet.verify import runners, sandbox
from ratchet.verify.browser.executable import find_browser
from ratchet.verify.browser.runner import BrowserRunner
from ratchet.verify.settings import Verification

_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Finding:
    part: str
    state: Literal["ok", "warning", "problem"]
    detail: str
    """What was found, or what is wrong and how to mend it."""


class _CautionError(RatchetError):
    """Worth knowing, but no bar to a campaign."""


def examine(start: Path, flags: dict[str, object]) -> Iterator[Finding]:
    project, readable = Project(root=start, settings=Settings()), True
    try:
        project = settings.load(start, flags)
    except BadInputError as error:
        readable = False
        yield Finding("settings", "problem", str(error))
    skills = project.settings.skills
    if readable:
        yield _try("settings", partial(_settings, project))
        yield _try("keys", partial(_keys, project.settings))
    yield (git := _try("git", partial(_git, project), needed=bool(skills)))
    yield _try("temporal", _temporal)
    yield (store := _try("store", _store))
    renders = any(skill.packages for skill in skills.values())
    yield _try("browser", _browser, needed=renders)
    yield _try("npm", partial(_version, "npm"), needed=renders)
    yield _try("sandbox", _sandbox, needed=any(skill.command for skill in skills.values()))
    if git.state == "ok":
        yield _try("forge", partial(_forge, project))
    for name in skills:
        yield (cases := _try("cases", partial(_cases, project, name)))
        if git.state == store.state == cases.state == "ok":
            yield _try("skill", partial(_skill, project, name))


def _try(part: str, check: Callable[[], str], needed: bool = True) -> Finding:
    try:
        return Finding(part, "ok", check())
    except _CautionError as caution:
        return Finding(part, "warning", str(caution))
    except Exception as error:  # whatever is wrong with one part, the others are still tried
        if needed:
            return Finding(part, "problem", str(error))
        return Finding(part, "warning", f"{error} No skill here needs it yet.")


def _settings(project: Project) -> str:
    if not project.settings.skills:
        raise _CautionError(f"No skill is set up in {project.root}. Run `ratchet init` there.")
    return f"{project.root / FILE_NAME}, with {counted(len(project.settings.skills), 'skill')}"


def _keys(chosen: Settings) -> str:
    if connection.cluster():
        return "the cluster's workers hold them"
    for _, role in chosen.models:
        role.require_variables()
    names = chosen.models.variables()
    return f"{', '.join(names)} set; no model was called" if names else "none is needed"


def _git(project: Project) -> str:
    root = Repository.discover(project.root).root
    if not shutil.which("git"):
        raise BadInputError(
            "Pushing needs the git program. Install it (on Debian: apt install git)."
        )
    return str(root)


def _temporal() -> str:
    if (options := connection.cluster()) is None:
        return f"embedded, with {_version('temporal')}"
    asyncio.run(connection.connect(Output()))
    return f"the cluster at {options['target_host']} answers"


def _version(program: str) -> str:
    if (path := toolchain.find(program)) is None:
        raise _CautionError(f"{program} is missing. `ratchet setup` fetches it, as does first use.")
    search = os.pathsep.join([str(path.parent), os.environ.get("PATH", "")])  # npm starts node
    done = subprocess.run(
        [path, "--version"],
        env=os.environ | {"PATH": search},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_PATIENCE_SECONDS,
    )
    if done.returncode:
        raise BadInputError(
            f"{path} does not start: {clip(done.stderr.strip(), 200)}. Remove it, then run"
            " `ratchet setup`."
        )
    return str(path)


def _store() -> str:
    with database.writing() as transaction:
        return str(transaction.engine.name if machine().database_url else machine().home)


def _browser() -> str:
    path = find_browser()
    asyncio.run(BrowserRunner(Verification()).warm_up())
    return f"{path} runs a program"


def _sandbox() -> str:
    sandbox.require()
    return "starts"


def _forge(project: Project) -> str:
    repository, chosen = Repository.discover(project.root), project.settings.forge
    if chosen.kind == "none" or repository.remote(chosen.remote) is None:
        return "none; a gain stays on a local branch, with its text in a file"
    if not (names := publisher.token_variables(repository, chosen)):
        raise _CautionError(
            f"The remote {chosen.remote} is on no known forge, so a gain is only pushed. For a pull"
            f" request, set `kind` under [forge] in {FILE_NAME}."
        )
    if (forge := publisher.forge_of(repository, chosen)) is None:
        raise _CautionError(f"Set {names[0]}, or a gain stays on a local branch, unpushed.")
    try:
        forge.find("ratchet/doctor")
    except RatchetError as error:
        raise BadInputError(f"Check {names[0]} and [forge] in {FILE_NAME}: {error}") from error
    return "the token can read pull requests"


def _cases(project: Project, name: str) -> str:
    if not (files := [project.root / path for path in project.settings.skills[name].cases]):
        raise _CautionError(f"{name} has none. `ratchet cases draft` writes some for review.")
    return f"{name} has {counted(len(read_cases(files)), 'case')}"


def _skill(project: Project, name: str) -> str:
    """All that `run` checks before it starts, and the first thing that it does."""
    taken = snapshot.take(project, name, snapshot.Selection())
    for runner in runners.runners(taken.spec.skill):
        runner.require()
        asyncio.run(runner.warm_up())
    if taken.warnings:
        raise _CautionError(f"{name}: {clip(' '.join(taken.warnings), 1000)}")
    return " with ".join([f"{name} is ready", *taken.spec.skill.packages])
