"""What the mending of examples works on, and how it ends."""

from typing import Literal

from ratchet.control.rounds import Head
from ratchet.control.rules import Rules
from ratchet.control.status import Status
from ratchet.git.publisher import Handover
from ratchet.record import Record
from ratchet.store.records import Shelf


class Mending(Record):
    """The workflow's input."""

    status: Status
    rules: Rules
    base: Head


class Broken(Record):
    id: str
    path: str
    line: int
    """Of its fence, at the base commit."""
    index: int
    """Among its document's code blocks. No edit may add or remove one, so this stays true."""
    verdict: str
    error: str
    failing_line: str = ""
    objection: str | None = None
    """Why the editor offered no edit."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Survey(Record):
    broken: int
    waves: tuple[tuple[str, ...], ...]
    """The ids to mend. A wave has at most one example of a document, so its edits never clash."""


class Try(Record):
    job: str
    broken: str
    revision: str
    rejections: tuple[str, ...] = ()
    """Why each earlier try was turned down."""
    note: str | None = None
    model: str | None = None


class Ending(Record):
    id: str
    outcome: Literal["sound", "mended", "partly_mended", "no_gain", "cancelled"]
    tip: Head
    handover: Handover | None = None


broken_examples = Shelf("broken_example", Broken)
endings = Shelf("mending", Ending)
