"""What the supervisor records about the embedded stack, for commands to find it by."""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from filelock import FileLock
from pydantic import ValidationError

from ratchet.machine import machine
from ratchet.record import Record


class Process(Record):
    """A process id with its start time, since ids are used again, above all after a reboot."""

    pid: int
    started: float

    @classmethod
    def of(cls, pid: int) -> "Process":
        return cls(pid=pid, started=psutil.Process(pid).create_time())

    def find(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            if abs(found.create_time() - self.started) < 2 and found.status() != "zombie":
                return found
        return None


class Stack(Record):
    version: str
    port: int
    ui_port: int
    processes: dict[str, Process]
    ready: bool = False
    salt: str
    environment: dict[str, str]
    """A salted hash of each variable that the worker has."""

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def ui(self) -> str:
        return f"http://127.0.0.1:{self.ui_port}"

    @property
    def pids(self) -> dict[str, int]:
        return {name: process.pid for name, process in self.processes.items() if process.find()}

    @property
    def is_supervised(self) -> bool:
        return self.processes["supervisor"].find() is not None

    def differs_in(self, names: Iterable[str]) -> list[str]:
        """The variables whose value its worker does not share with this command."""
        ours = hashed_environment(self.salt)
        return [name for name in names if ours.get(name) != self.environment.get(name)]

    def write(self) -> None:
        draft = folder() / "stack.json.new"
        draft.write_text(self.model_dump_json())
        draft.replace(folder() / "stack.json")


def workflow_link(ui: str, job: str) -> str:
    return f"{ui}/namespaces/default/workflows/{quote(job, safe='')}"


def hashed_environment(salt: str) -> dict[str, str]:
    return {
        name: hashlib.sha256(os.fsencode(salt + value)).hexdigest()[:16]
        for name, value in os.environ.items()
        if value
    }


def folder() -> Path:
    return machine().folder("stack")


def read() -> Stack | None:
    try:
        return Stack.model_validate_json((folder() / "stack.json").read_bytes())
    except (OSError, ValidationError):
        return None


def running() -> Stack | None:
    stack = read()
    return stack if stack and stack.is_supervised else None


def has_ended() -> bool:
    """Whether this home has had a stack, and now has none."""
    if (stack := read()) is None or stack.is_supervised:
        return False
    with turnstile():  # another command may be restarting it
        return running() is None


def turnstile() -> FileLock:
    """Held while the stack is joined, started or ended, so that these never interleave."""
    return FileLock(folder() / "turnstile.lock")


def take_lease() -> None:
    """Keep the stack from going idle while this process lives."""
    (folder() / f"{os.getpid()}.lease").write_text(Process.of(os.getpid()).model_dump_json())


def is_leased() -> bool:
    for lease in folder().glob("*.lease"):
        with suppress(OSError, ValidationError):
            if Process.model_validate_json(lease.read_bytes()).find():
                return True
            lease.unlink()
    return False


def end(process: Process | None, patience: float) -> None:
    """Ask a recorded process to end, and kill it if it does not."""
    if process and (found := process.find()):
        with suppress(psutil.NoSuchProcess):
            found.terminate()
            deadline = time.monotonic() + patience
            while process.find() and time.monotonic() < deadline:
                time.sleep(0.02)
            found.kill()
