"""Times commands, and keeps the figures."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from tests.support.cli import finish


@dataclass(frozen=True)
class Figure:
    seconds: float
    megabytes: int | None = None

    def __str__(self) -> str:
        digits = 3 if self.seconds < 0.1 else 2 if self.seconds < 1 else 1
        return f"{self.seconds:.{digits}f} s" + f", {self.megabytes} MB" * bool(self.megabytes)


@dataclass
class Clock:
    cli: Any
    figures: dict[str, Figure] = field(default_factory=dict)

    def keep(self, name: str, figure: Figure) -> None:
        self.figures[name] = figure
        print(f"{name}: {figure}", file=sys.stderr)

    def __call__(self, name: str, *more: object, cwd: Path | None = None) -> Any:
        """Run `ratchet NAME MORE`. Its peak memory leaves out the stack and the browsers."""
        started, peak = time.perf_counter(), 0
        process = self.cli.start(*name.split(), *more, cwd=cwd)
        with ThreadPoolExecutor(1) as thread, suppress(psutil.NoSuchProcess):
            ending, watched = thread.submit(finish, process, 3600), psutil.Process(process.pid)
            while not wait([ending], 0.02).done:
                peak = max(peak, watched.memory_info().rss)
        self.keep(f"`{name}`", Figure(time.perf_counter() - started, peak >> 20))
        ran = ending.result()
        assert ran.status in (0, 1) and "Error:" not in ran.err[:6], ran.err
        return ran
