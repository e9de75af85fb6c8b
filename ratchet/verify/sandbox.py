"""The one sandbox for code that a model wrote: no network, no secrets, one folder to write in."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Literal

from ratchet.errors import BadInputError
from ratchet.text import clip
from ratchet.verify import confinement, installations, processes

Limit = Literal["time", "memory", "output"]

_POLL_SECONDS = 0.1
# The dot tells a sandbox that failed to start from a command that failed. No file passes 1 GB.
_START = ("/bin/sh", "-c", 'ulimit -c 0; ulimit -f 2097152; printf .; exec "$@"', "sh")


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    memory_mb: int = 2048
    """Of all the command's processes together."""
    output_mb: float = 4

    def describe(self, limit: Limit) -> str:
        return {
            "time": f"It did not finish in {self.seconds:g} s.",
            "memory": f"It used more than {self.memory_mb} MB of memory.",
            "output": f"It printed more than {self.output_mb:g} MB.",
        }[limit]


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str
    exceeded: Limit | None = None
    """The limit at which it was stopped."""

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.exceeded

    @property
    def could_not_start(self) -> bool:
        """The shell found no such program, or could not execute it."""
        return self.status in (126, 127)

    @property
    def output(self) -> str:
        return "\n".join(filter(None, [self.stdout.strip(), self.stderr.strip()]))


def require(command: str | Sequence[str] = (), origin: Path | None = None) -> None:
    """Raise BadInputError, with the remedy, if there is no sandbox or the program is missing."""
    confinement.require()
    installations.require(command, origin)


def readable_paths(names: Iterable[str], root: Path) -> list[Path]:
    """The paths of a `readable` setting. Raises BadInputError if one does not exist."""
    paths = [Path(os.path.normpath(root / Path(name).expanduser())) for name in names]
    for path in paths:
        if not path.exists():
            raise BadInputError(f"{path} does not exist. Mend `readable`.")
    return paths


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Fill a scratch folder. The names come from users and models, and none may leave it."""
    for name, data in files.items():
        file = (folder / name).resolve()
        if folder.resolve() not in file.parents:
            raise BadInputError(f"The file name {name!r} leads out of its folder. Rename it.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def link_installed(project: Path, folder: Path, names: Iterable[str]) -> list[Path]:
    """Link folders such as `node_modules` into a scratch one. Returns what must be `readable`."""
    linked = []
    for name in names:
        installed, link = project / name, folder / name
        if installed.exists() and not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(installed)
            linked.append(installed)
    return linked


async def run(
    command: str | Sequence[str],
    folder: Path,
    *,
    limits: Limits = Limits(),
    readable: Sequence[Path] = (),
    variables: Mapping[str, str] | None = None,
    origin: Path | None = None,
    also: Sequence[str | Sequence[str]] = (),
    network: bool = False,
) -> Finished:
    """Run a shell line or an argument list in `folder`, where alone its writes are kept.

    It can read the system's programs, `readable`, and the installation of each program that it
    names. `also` lists commands that it will start in turn, whose programs it needs too. `origin`
    is the user's project, where `.venv` and `node_modules` are looked for. `network` is only for
    a program of the user's that must reach its model, and never for an answer.
    """
    folder = folder.resolve()
    await asyncio.to_thread(confinement.require)
    found = await asyncio.to_thread(installations.locate, [command, *also], folder, origin)
    with tempfile.TemporaryDirectory(prefix="ratchet-", ignore_cleanup_errors=True) as name:
        private = Path(name).resolve()
        visible = [*found.readable, *(path.absolute() for path in readable)]
        walls, home = confinement.walls(folder, private, visible, network)
        basics = {"PATH": found.path, "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8"}
        quiet = {"NO_COLOR": "1", "CI": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
        process = await asyncio.create_subprocess_exec(
            *walls,
            *_START,
            *found.arguments(command),
            cwd=folder,
            env={**basics, **quiet, **(variables or {})},
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,
        )
        return await _Watch(process, limits).finish()


class _Watch:
    def __init__(self, process: asyncio.subprocess.Process, limits: Limits) -> None:
        self._process = process
        self._limits = limits
        self._room = int(limits.output_mb * 2**20)
        self._exceeded: Limit | None = None

    async def finish(self) -> Finished:
        process = self._process
        guard = asyncio.create_task(self._guard())
        try:
            out, err = await asyncio.gather(self._read(process.stdout), self._read(process.stderr))
            await process.wait()
        finally:
            guard.cancel()
            self._stop()
            status = await process.wait()
        if not out and not self._exceeded:
            raise BadInputError(f"The sandbox did not start: {clip(err.strip(), 400)}")
        return Finished(status, out[1:], err, self._exceeded)

    async def _read(self, stream: asyncio.StreamReader | None) -> str:
        assert stream
        kept = bytearray()
        while chunk := await stream.read(1 << 16):
            kept += chunk[: max(self._room, 0)]
            self._room -= len(chunk)
            if self._room < 0:
                self._stop("output")
        return kept.decode(errors="replace")

    async def _guard(self) -> None:
        try:
            async with asyncio.timeout(self._limits.seconds):
                while self._process.returncode is None:
                    await asyncio.sleep(_POLL_SECONDS)
                    # A limit on address space would stop Node.js, Go and Java from starting.
                    used = await asyncio.to_thread(processes.resident_bytes, self._process.pid)
                    if sum(used) > self._limits.memory_mb << 20:
                        self._stop("memory")
            self._stop()  # whatever it left running
        except TimeoutError:
            self._stop("time")

    def _stop(self, exceeded: Limit | None = None) -> None:
        self._exceeded = self._exceeded or exceeded
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
