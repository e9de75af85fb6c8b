"""A program's limits. Time is processor time, so that a busy machine changes no verdict."""

import time
from contextlib import suppress

import psutil

from ratchet.errors import TransientError
from ratchet.verify.processes import family

MEMORY_MB = 1000
_FIRST_LOOK_SECONDS = 0.25
_LOOK_SECONDS = 0.05
_IDLE_SECONDS = 1.5
_STARVED_SECONDS = 120


class OutOfTimeError(Exception):
    pass


class OutOfMemoryError(Exception):
    pass


class Watch:
    """Watches a browser's processes during one program. A quick program is never measured."""

    def __init__(self, pid: int, seconds: float) -> None:
        self._pid, self._seconds = pid, seconds
        self._started = self._worked_at = time.monotonic()
        self._next_look = self._started + _FIRST_LOOK_SECONDS
        self._cpu: dict[int, float] = {}
        self._spent = self._spent_when_working = 0.0
        self._processes: list[psutil.Process] = []
        self._listed_at = 0.0

    def is_idle(self, waits_for_us: bool) -> bool:
        """Whether the browser has had nothing to do for a while. Raises past a limit."""
        if waits_for_us:  # on a busy machine, a library can take seconds to hand over
            self._worked_at = time.monotonic()
        if (now := time.monotonic()) < self._next_look:
            return False
        self._next_look = now + _LOOK_SECONDS
        if self._measure(now) or self._spent > self._spent_when_working + 0.1:
            self._worked_at, self._spent_when_working = now, self._spent
        idle = now - self._worked_at
        if self._spent > self._seconds:
            raise OutOfTimeError
        if now - self._started > _STARVED_SECONDS + 10 * self._seconds or idle > 30:
            raise TransientError("The browser does not answer, or gets no processor time.")
        return idle > _IDLE_SECONDS

    def _measure(self, now: float) -> bool:
        """Add up the time used, and say whether a process is at work or waiting for its turn."""
        if now - self._listed_at > 1:
            self._processes, self._listed_at = family(self._pid), now
        running, most = False, 0.0
        for process in self._processes:
            with suppress(psutil.Error), process.oneshot():
                used = sum(process.cpu_times()[:2])
                most = max(most, used - self._cpu.get(process.pid, used))
                self._cpu[process.pid] = used
                running |= psutil.LINUX and process.status() in ("running", "disk-sleep")
                if process.memory_info().rss > MEMORY_MB << 20:
                    raise OutOfMemoryError
        self._spent += most
        return running
