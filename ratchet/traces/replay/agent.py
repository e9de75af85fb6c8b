"""The user's agent at one commit: its replays and its tests, in the sandbox."""

import asyncio
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

import ratchet
from ratchet.errors import BadInputError
from ratchet.git.export import export
from ratchet.git.repository import Repository
from ratchet.models.folders import is_secret
from ratchet.settings import Project
from ratchet.text import clip
from ratchet.traces.replay import stage
from ratchet.traces.replay.settings import AgentSettings
from ratchet.traces.replay.tape import Played, Tape
from ratchet.traces.replay.verdict import Replay, judge
from ratchet.verify import installations, sandbox

_PACKAGE = Path(ratchet.__file__).parent
_PLAYED = TypeAdapter(Played)
_LEAST_FOR_A_SANDBOX = 4


@dataclass(frozen=True)
class Agent:
    repository: Repository
    folder: str
    """Where its commands run, within the repository: `a/b/`, or empty for the root."""
    settings: AgentSettings

    @classmethod
    def of(cls, project: Project) -> "Agent":
        repository = Repository.discover(project.root)
        return cls(repository, repository.folder_of(project.root), project.settings.agent)

    @property
    def identity(self) -> str:
        """Names it in the store, whichever clone is used."""
        return f"{self.repository.identity}/{self.folder}".rstrip("/")

    @property
    def origin(self) -> Path:
        return self.repository.root / self.folder

    def require(self, *commands: str) -> None:
        """Raise BadInputError unless these settings are given, and can be run here."""
        self.settings.require(*commands)
        if sys.platform != "linux":
            raise BadInputError("Replay needs a private loopback, which only Linux's sandbox has.")
        for name in commands:
            sandbox.require(getattr(self.settings, name), self.origin)

    async def replay(self, treeish: str, tapes: Sequence[Tape], at_once: int = 0) -> list[Replay]:
        """`at_once` sandboxes share the tapes: by default, one for each core."""
        lanes = at_once or min(os.cpu_count() or 1, len(tapes) // _LEAST_FOR_A_SANDBOX or 1)
        played = await asyncio.gather(*(self._play(treeish, tapes[n::lanes]) for n in range(lanes)))
        return [judge(tape, played[n % lanes][n // lanes]) for n, tape in enumerate(tapes)]

    async def test(self, treeish: str) -> tuple[bool, str]:
        """Whether the user's tests pass, and what they printed."""
        limits = sandbox.Limits(seconds=self.settings.test_seconds, output_mb=64)
        with self._staged(treeish, self.settings.test_command) as (root, command, readable):
            done = await sandbox.run(
                ["/bin/sh", "-c", 'cd "$0" && exec "$@"', command.folder, *command.arguments],
                root,
                limits=limits,
                readable=readable,
                variables=command.variables,
            )
            said = done.output.replace(f"{root}/", "")
        stopped = f"\n{limits.describe(done.exceeded)}" if done.exceeded else ""
        return done.ok, clip(said, 6000) + stopped

    async def _play(self, treeish: str, tapes: Sequence[Tape]) -> list[Played]:
        played: list[Played] = []
        offered = len(tapes)
        while rest := tapes[len(played) : len(played) + offered]:
            played += (more := await self._play_in_one_sandbox(treeish, rest))
            offered = 4 * len(more)  # an agent that leaves files gets through one in each sandbox
        return played

    async def _play_in_one_sandbox(self, treeish: str, tapes: Sequence[Tape]) -> list[Played]:
        settings = self.settings
        limits = sandbox.Limits(seconds=settings.seconds * len(tapes) + 30, output_mb=256)
        with (
            self._staged(treeish, settings.command) as (root, command, readable),
            tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="ratchet-tapes-") as order,
        ):
            agent = replace(command, variables=command.variables | settings.variables)
            order.writelines(f"{json.dumps(part, default=vars)}\n" for part in (agent, *tapes))
            order.flush()
            done = await sandbox.run(
                [sys.executable, "-S", "-P", "-m", stage.__name__, order.name],
                root,
                limits=limits,
                readable=[_PACKAGE, Path(order.name), *readable],
                variables={"PYTHONPATH": str(_PACKAGE.parent)},
            )
        lines = done.stdout.replace(f"{root}/", "").splitlines()
        played = [_PLAYED.validate_json(line) for line in lines]
        if not done.ok and len(played) < len(tapes):  # the next tape's run brought it down
            cause = limits.describe(done.exceeded) if done.exceeded else done.stderr[-2000:]
            played.append(Played(status=done.status or 1, output=cause.strip()))
        return played

    @contextmanager
    def work_tree(self, treeish: str) -> Iterator[Path]:
        """The committed files, without any secret: code could print it for a model to read."""
        with tempfile.TemporaryDirectory(
            prefix="ratchet-tree-", ignore_cleanup_errors=True
        ) as name:
            root = Path(name).resolve()
            export(self.repository, self.repository.tree_id(treeish, "") or treeish, root)
            for path in [p for p in root.rglob("*") if is_secret(p.relative_to(root))]:
                if path.is_symlink() or path.is_file():
                    path.unlink()
            yield root

    @contextmanager
    def _staged(self, treeish: str, line: str) -> Iterator[tuple[Path, stage.Command, list[Path]]]:
        """A fresh work tree, a shell line made ready to run in it, and what else that must read."""
        with self.work_tree(treeish) as root:
            if not (folder := root / self.folder).is_dir():
                raise BadInputError(f"{self.origin} is not in the commit. Commit the agent first.")
            # Before the links exist, or `.venv/bin/pytest` would pass for a committed file.
            found = installations.locate([line], folder, self.origin)
            # An editable install points at the checkout, but it is the work tree that is on trial.
            imports = os.pathsep.join(map(str, (folder, folder / "src")))
            variables = {"PATH": found.path, "PYTHONPATH": imports}
            ready = stage.Command(
                found.arguments(line), str(folder), variables, self.settings.seconds
            )
            yield root, ready, [*found.readable, *self._link_dependencies(root)]

    def _link_dependencies(self, root: Path) -> list[Path]:
        names = (f + d for f in {self.folder, ""} for d in self.settings.dependencies)
        return sandbox.link_installed(self.repository.root, root, names)
