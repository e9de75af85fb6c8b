"""Verifies a program with the user's own command, in the sandbox."""

import asyncio
import re
import shlex
import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from ratchet.errors import BadInputError
from ratchet.knowledge import languages
from ratchet.templates import render
from ratchet.text import clip
from ratchet.verify import sandbox
from ratchet.verify.processes import CORES
from ratchet.verify.result import Program, Result
from ratchet.verify.settings import Verification

_CONSOLE_LINES = 30
_NOT_FOUND = re.compile(r" (\S+): (?:command )?not found$", re.MULTILINE)
# The line that says most: pytest's first, the last exception, or a tool's first complaint.
_HEADLINES = (
    (re.compile(r"^E {3,}(\S.*)", re.MULTILINE), 0),
    (re.compile(r"^([\w.]*(?:Error|Exception)\b.*)", re.MULTILINE), -1),
    (re.compile(r"^(.*\b(?:error|fatal|panic|failed)\b.*)", re.MULTILINE | re.IGNORECASE), 0),
    (re.compile(r"^(.*\S.*)", re.MULTILINE), -1),
)


@dataclass(frozen=True)
class CommandRunner:
    setup: Verification

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Empty if the language cannot be told, and any block will do."""
        setup = self.setup
        if told := setup.language or PurePosixPath(setup.answer_file or "").suffix[1:]:
            return (languages.named(told).name,)
        words = [
            word.rstrip("0123456789.") for word in re.findall(r"[\w+.-]+", setup.command or "")
        ]
        named = (x.name for word in words for x in languages.LANGUAGES if word in x.programs)
        return tuple(named)[:1]

    @property
    def file(self) -> str:
        suffix = languages.named(self.languages[0]).suffix if self.languages else "txt"
        return self.setup.answer_file or f"answer.{suffix}"

    @property
    def environment(self) -> str:
        return render(
            "verify/command.jinja",
            language=next(iter(self.languages), None),
            file=self.file,
            command=self._line(root=Path("PROJECT")),
        )

    def require(self) -> None:
        sandbox.require(self._line(), self._root)
        sandbox.readable_paths(self.setup.readable, self._root)

    async def warm_up(self) -> None:
        await asyncio.to_thread(self.require)
        finished = await self._execute(Program(""))
        if finished.could_not_start and "{file}" in (self.setup.command or ""):
            raise BadInputError(f"The command cannot start: {clip(finished.output, 400)}")

    async def run(self, program: Program, screenshot: bool = False) -> Result:
        finished = await self._execute(program)
        if finished.ok:
            return Result("pass", output=finished.stdout)
        # A tool that the command itself names, and this machine lacks, is no fault of the answer.
        for word in _NOT_FOUND.findall(finished.stderr) if finished.could_not_start else ():
            if word in re.split(r"[\s;&|()]", self._line()):
                await asyncio.to_thread(sandbox.require, [word], self._root)
        console = tuple(clip(line, 300) for line in finished.output.splitlines()[-_CONSOLE_LINES:])
        if finished.exceeded:
            said = self._limits.describe(finished.exceeded)
            return Result(
                "timeout" if finished.exceeded == "time" else "error", said, None, console
            )
        return Result("error", _headline(finished), self._faulty_line(finished.output), console)

    async def _execute(self, program: Program) -> sandbox.Finished:
        async with _slots(asyncio.get_running_loop()):
            with tempfile.TemporaryDirectory(prefix="ratchet-", ignore_cleanup_errors=True) as name:
                folder = Path(name).resolve()
                readable = await asyncio.to_thread(self._furnish, folder, program)
                found = await sandbox.run(
                    self._line(), folder, limits=self._limits, readable=readable, origin=self._root
                )
        # The folder's name differs every time, and one fault must always read the same.
        out, err = (text.replace(f"{folder}/", "") for text in (found.stdout, found.stderr))
        return replace(found, stdout=out, stderr=err)

    def _furnish(self, folder: Path, program: Program) -> list[Path]:
        """Write the files, and return what else the command may read."""
        sandbox.write_files(folder, {**program.files, self.file: program.code.encode()})
        readable = sandbox.readable_paths(self.setup.readable, self._root)
        return [*readable, *sandbox.link_installed(self._root, folder, ["node_modules"])]

    def _line(self, root: Path | None = None) -> str:
        line = (self.setup.command or "").replace("{file}", self.file)
        return line.replace("{root}", shlex.quote(str(root or self._root)))

    def _faulty_line(self, output: str) -> int | None:
        """The innermost frame, which Python prints last and the others first."""
        name = re.escape(self.file)
        if frames := re.findall(rf'"{name}", line (\d+)', output):
            return int(frames[-1])
        found = re.search(rf"(?:\b{name}(?::|: line |\()|\berror near line )(\d+)", output)
        return int(found[1]) if found else None

    @property
    def _root(self) -> Path:
        return self.setup.root or Path.cwd()

    @property
    def _limits(self) -> sandbox.Limits:
        return sandbox.Limits(
            self.setup.command_seconds, self.setup.memory_mb, self.setup.output_mb
        )


@cache
def _slots(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    """One command a core, so that the time limit measures the program and not the queue."""
    return asyncio.Semaphore(CORES)


def _headline(finished: sandbox.Finished) -> str:
    for pattern, which in _HEADLINES:
        if found := pattern.findall(finished.stderr) or pattern.findall(finished.stdout):
            return clip(found[which].strip(), 600)
    return f"The command exited with status {finished.status}, and printed nothing."
