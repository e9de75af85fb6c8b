"""The process's browsers: a thread for each, started on demand and ended when idle.

Threads belong to no event loop, so one pool serves a long-lived worker and any `asyncio.run`.
"""

import atexit
import queue
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field

from ratchet.errors import TransientError
from ratchet.verify.browser.site import Site
from ratchet.verify.browser.tab import Tab
from ratchet.verify.browser.visit import Visit, visit
from ratchet.verify.processes import CORES
from ratchet.verify.result import Result

SIZE = min(CORES, 3)
# A browser that holds more is replaced, which keeps all of them together under 2 GB.
_WORN_MB = min(600, 1200 // SIZE)
_WEIGH_EVERY = 8
_IDLE_SECONDS = 60


@dataclass(frozen=True)
class _Job:
    site: Site
    seconds: float
    screenshot: bool
    result: Future[Result] = field(default_factory=Future)


class _Slot:
    """One browser, replaced whenever it is in doubt."""

    def __init__(self) -> None:
        self.tab: Tab | None = None
        self._visits = 0

    def run(self, job: _Job) -> Result:
        try:
            return self._visit(job).result
        except TransientError:
            if _closing.is_set():
                raise
            return self._visit(job).result

    def _visit(self, job: _Job) -> Visit:
        self.tab = tab = self.tab or Tab()
        self._visits += 1
        try:
            done = visit(tab, job.site, job.seconds, job.screenshot)
        except BaseException:
            self.close()
            raise
        is_worn = self._visits % _WEIGH_EVERY == 0 and tab.held_mb() > _WORN_MB
        if done.spoils_browser or is_worn:
            self.close()
        return done

    def close(self) -> None:
        tab, self.tab = self.tab, None
        if tab:
            tab.close()


_jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
_slots: dict[_Slot, threading.Thread] = {}
_unfinished: set[Future[Result]] = set()
_lock = threading.Lock()
_closing = threading.Event()


def submit(site: Site, seconds: float, screenshot: bool) -> Future[Result]:
    job = _Job(site, seconds, screenshot)
    with _lock:
        _unfinished.add(job.result)
        job.result.add_done_callback(_unfinished.discard)
        _jobs.put(job)
        if len(_slots) < min(SIZE, len(_unfinished)):
            slot = _Slot()
            _slots[slot] = threading.Thread(target=_serve, args=[slot], daemon=True)
            _slots[slot].start()
    return job.result


def _serve(slot: _Slot) -> None:
    while not _closing.is_set():
        try:
            job = _jobs.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            slot.close()
            continue
        if job and job.result.set_running_or_notify_cancel():
            try:
                job.result.set_result(slot.run(job))
            except Exception as error:
                job.result.set_exception(error)
    slot.close()


@atexit.register
def _close() -> None:
    _closing.set()
    for slot in _slots:
        _jobs.put(None)
        if tab := slot.tab:
            tab.kill()
    for thread in _slots.values():
        thread.join(5)
