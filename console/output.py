"""What commands print. With --json, standard output holds only JSON and the rest goes to stderr."""

import atexit
import gc
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: object) -> str:
    """Text that cannot steer the terminal."""
    return _CONTROL.sub("", str(text))


class Output:
    def __init__(self, as_json: bool = False) -> None:
        self.as_json = as_json

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(stderr=self.as_json, markup=False, highlight=False, emoji=False)

    def say(self, text: object = "", style: str | None = None) -> None:
        if self.console.is_terminal:
            self.console.print(harmless(text), style=style, soft_wrap=True)
        else:  # nothing is styled there, and rich is slow on a long table
            print(harmless(text), file=self.console.file, flush=True)

    def warn(self, text: object) -> None:
        self.say(text, "yellow")

    def row(
        self, fields: Mapping[str, Any], text: str | None = None, style: str | None = None
    ) -> None:
        """One result: `fields` for programs, or `text` for people."""
        if self.as_json:
            print(json.dumps(fields, default=str), flush=True)
        elif text is not None:
            self.say(text, style)

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        from rich.cells import cell_len, set_cell_size

        lines = [[harmless(cell) for cell in row] for row in (headers, *rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        head, *body = ("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)
        self.say(head, "bold")
        self.say("\n".join(body))

    def diff(self, patch: str) -> None:
        styles = {"+": "green", "-": "red", "@": "cyan"}
        for line in patch.splitlines():
            self.say(line, "bold" if line.startswith(("+++", "---")) else styles.get(line[:1]))


def run_app(app: typer.Typer) -> None:
    """Run a command line. No traceback reaches the user unless RATCHET_DEBUG is set."""
    # The libraries load a great many objects, so looking for cycles is dear: also at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app()
    except Exception as error:
        if os.environ.get("RATCHET_DEBUG"):
            raise
        from ratchet.errors import RatchetError

        message = str(error)
        if not isinstance(error, RatchetError):
            message = f"{type(error).__name__}: {error} (RATCHET_DEBUG=1 shows the traceback.)"
        print(f"Error: {harmless(message)}", file=sys.stderr)
        sys.exit(2)
