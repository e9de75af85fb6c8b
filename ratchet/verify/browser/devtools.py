"""One Chromium with one page, launched by Playwright and driven by DevTools commands."""

import itertools
import json
import queue
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from ratchet.errors import TransientError
from ratchet.text import clip
from ratchet.verify import processes
from ratchet.verify.browser import driver
from ratchet.verify.browser.executable import find_browser

Message = dict[str, Any]
T = TypeVar("T")


class BrowserError(TransientError):
    """The browser is gone, or refused a command."""


class DevTools:
    """Blocking, for one thread, in which the callbacks run too. `kill` is for any thread."""

    def __init__(
        self, on_event: Callable[[str, Message], None], on_wait: Callable[[], None]
    ) -> None:
        self._on_event, self._on_wait = on_event, on_wait
        self._ids = itertools.count(1)
        self._inbox = queue.SimpleQueue[Message | BrowserError]()
        self._answers: set[Future[Any]] = set()
        self._result(driver.submit(self._launch(find_browser())))

    def send(self, method: str, **params: Any) -> int:
        """Give the page a command without waiting for its reply."""
        number = next(self._ids)
        message = json.dumps({"id": number, "method": method, "params": params})
        relay = {"sessionId": self._page, "message": message}
        sending = driver.submit(self._whole.send("Target.sendMessageToTarget", relay))
        sending.add_done_callback(lambda sent: self._gone() if sent.exception() else None)
        return number

    def call(self, method: str, **params: Any) -> Message:
        number = self.send(method, **params)
        while (message := self._receive()).get("id") != number:
            if "method" in message:
                self._on_event(message["method"], message.get("params", {}))
        if "error" in message:
            raise BrowserError(f"The browser refused {method}: {message['error']['message']}")
        result: Message = message["result"]
        return result

    def answer(self, method: str, **params: Any) -> None:
        """Answer a request. They are caught for the whole browser, so that a worker's are too."""
        self._answers.add(sending := driver.submit(self._whole.send(method, params)))
        sending.add_done_callback(self._answers.discard)

    @property
    def is_waiting_for_us(self) -> bool:
        return bool(self._answers) or not self._inbox.empty()

    def kill(self) -> None:
        if self.process.is_running():
            for process in processes.family(self.process.pid):
                with suppress(psutil.Error):
                    process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(BrowserError):
            self._result(driver.submit(self._browser.close()), seconds=5)

    async def _launch(self, executable: Path) -> None:
        self._browser = await driver.launch(executable)
        self._browser.on("disconnected", lambda _: self._gone())
        self._whole = whole = await self._browser.new_browser_cdp_session()
        running = (await whole.send("SystemInfo.getProcessInfo"))["processInfo"]
        self.process = psutil.Process(next(p["id"] for p in running if p["type"] == "browser"))
        put = self._inbox.put
        whole.on("Fetch.requestPaused", lambda e: put({"method": "request", "params": e}))
        whole.on("Target.receivedMessageFromTarget", lambda e: put(json.loads(e["message"])))
        await whole.send("Fetch.enable")
        # Playwright leaves a page alone if it did not make its context. Following the page's
        # requests and scripts would add a sixth to the cost of each program.
        context = await whole.send("Target.createBrowserContext")
        target = await whole.send("Target.createTarget", {"url": "about:blank", **context})
        self._page = (await whole.send("Target.attachToTarget", target))["sessionId"]

    def _receive(self) -> Message:
        while True:
            self._on_wait()
            with suppress(queue.Empty):
                if isinstance(message := self._inbox.get(timeout=0.05), BrowserError):
                    raise message
                return message

    def _gone(self) -> None:
        self._inbox.put(BrowserError("The browser has gone."))

    def _result(self, reply: Future[T], seconds: float = 200) -> T:
        try:
            return reply.result(seconds)
        except Exception as error:
            raise BrowserError(f"The browser failed: {clip(str(error), 900)}") from error
