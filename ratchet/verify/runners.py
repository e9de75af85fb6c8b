"""The verifiers that run a program, behind one protocol."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Protocol, TypeVar

from ratchet.knowledge.examples import Example, find_examples
from ratchet.knowledge.languages import named
from ratchet.suites import is_test
from ratchet.verify.browser import local_packages, packages
from ratchet.verify.browser.runner import BrowserRunner
from ratchet.verify.command import CommandRunner
from ratchet.verify.result import Program, Result
from ratchet.verify.settings import Verification

if TYPE_CHECKING:  # it would bring the store into commands that need none
    from ratchet.cases.case import Case

V = TypeVar("V", bound=Verification)


class Runner(Protocol):
    """Raises TransientError or BadInputError for our own faults, never a failing verdict."""

    @property
    def languages(self) -> tuple[str, ...]: ...

    @property
    def environment(self) -> str:
        """Tells a model what to write, and where it will run."""

    def require(self) -> None:
        """Raise BadInputError, with the remedy, if this machine lacks a part."""

    async def warm_up(self) -> None:
        """Prove that a sound program can run, before any model call is paid for."""

    async def run(self, program: Program, screenshot: bool = False) -> Result:
        """A failure always has its screenshot, if any; a pass only if `screenshot` is set."""


def runners(setup: Verification) -> list[Runner]:
    found: list[Runner] = [BrowserRunner(setup)] if setup.packages else []
    return [*found, CommandRunner(setup)] if setup.command else found


def pin(setup: V) -> V:
    """The same settings with exact package versions."""
    specs = local_packages.snapshot(setup.packages, setup.root or Path.cwd())
    return setup.but(packages=packages.install(specs).pinned) if specs else setup


def for_case(skill: V, case: "Case") -> V:
    """The skill's verifiers, as the case chooses among them and adds to them."""
    chosen = ("browser", "command", "visual") if case.verifiers is None else case.verifiers
    return skill.but(
        packages=skill.packages if {"browser", "visual"} & set(chosen) else (),
        command=case.command or (skill.command if "command" in chosen else None),
        visual=skill.visual if "visual" in chosen else "never",
    )


def for_examples(skill: V) -> V:
    """The verifiers that can run an example, which has none of a case's files."""
    command = skill.example_command
    if command is None and "{file}" in (skill.command or ""):
        command = skill.command
    return skill.but(command=command)


def languages(setup: Verification) -> set[str]:
    return {language for runner in runners(setup) for language in runner.languages}


def program_in(answer: str, setup: Verification, produced: Mapping[str, bytes] = {}) -> Program:
    """A file that an agent produced, else the longest block that can run, else the whole answer."""
    wanted = languages(setup)
    answer_file = CommandRunner(setup).file if setup.command else setup.answer_file
    files = {
        name: Program(data.decode("utf-8-sig", "replace"), language)
        for name, data in produced.items()
        if (language := named(PurePosixPath(name).suffix[1:]).name) in wanted or name == answer_file
    }
    if answer_file in files:
        return files[answer_file]
    pages = [program for program in files.values() if program.language == "html"]
    blocks = [Program(block.code, block.language) for block in find_examples(answer)]
    written = [program for name, program in files.items() if not is_test(name)] or [*files.values()]
    runnable = pages or written or [b for b in blocks if b.language in wanted] or blocks
    return max(runnable, key=lambda program: len(program.code), default=Program(answer))


async def run(program: Program, setup: Verification, screenshot: bool = False) -> Result:
    """The first failure of any runner, or a pass."""
    passed = Result("pass")
    for runner in runners(setup):
        result = await runner.run(program, screenshot)
        if result.verdict != "pass":
            return result
        picture, output = result.screenshot or passed.screenshot, result.output or passed.output
        passed = Result("pass", screenshot=picture, output=output)
    return passed


async def run_example(example: Example, skill: Verification) -> Result | None:
    """Run it in the first runner that knows its language. None if it is not to be run."""
    able = [r for r in runners(for_examples(skill)) if example.language in r.languages]
    if example.kind != "complete" or not able:
        return None
    return await able[0].run(Program(example.code, example.language))
