"""A browser with one tab, which shows one site after another and keeps nothing between them."""

import base64
import itertools
import json
from functools import cache
from pathlib import Path
from typing import Any

from ratchet.verify import processes
from ratchet.verify.browser import limits
from ratchet.verify.browser.devtools import BrowserError, DevTools, Message
from ratchet.verify.browser.site import HEADERS, ORIGIN, Site

_SCRIPTS = ("faults", "guards", "activity", "clock", "modules", "pixels", "sight", "main")


class CrashError(Exception):
    """The page's process died while the browser lived."""


class Tab:
    def __init__(self) -> None:
        self._site: Site | None = None
        self._url = ""
        self._visits = itertools.count()
        self._watch: limits.Watch | None = None
        self.refused: list[str] = []
        """The requests of this visit that the site had no answer for."""
        self.is_fresh = True
        self.has_arrived = self.had_frames = False
        self._paused_at: list[Message] | None = None
        self._own_scripts: set[str] = set()
        self._browser = DevTools(self._on_event, self._on_wait)
        try:
            self.allow(60)
            screen = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            self.call("Emulation.setDeviceMetricsOverride", **screen)
            self.call("Page.enable")
            self.call("Page.addScriptToEvaluateOnNewDocument", source=_page_script())
        except BaseException:
            self.close()
            raise

    def visit(self, site: Site, seconds: float) -> None:
        number = next(self._visits)
        self._site, self._url, self.refused = site, f"{ORIGIN}/page-{number}.html", []
        self.is_fresh, self.has_arrived = number == 0, False
        self.allow(seconds)
        if fault := self.call("Page.navigate", url=self._url).get("errorText"):
            raise BrowserError(f"The browser could not open the page: {fault}")

    def allow(self, seconds: float) -> None:
        self._watch = limits.Watch(self._browser.process.pid, seconds)

    def call(self, method: str, **params: Any) -> Message:
        return self._browser.call(method, **params)

    def ask(self, function: str, *arguments: object) -> Any:
        """Call a function of page/main.js."""
        expression = f"__ratchet.{function}(...{json.dumps(arguments)})"
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise BrowserError(f"The page's checks failed: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def screenshot(self, width: int, height: int, beyond: bool) -> str:
        """A PNG in base64, which may reach `beyond` the window."""
        area = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        shot = self.call(
            "Page.captureScreenshot", clip=area, captureBeyondViewport=beyond, optimizeForSpeed=True
        )
        return str(shot["data"])

    def pause(self) -> list[int]:
        """Stop the running script, and give the program's lines on its stack, innermost first."""
        self._browser.send("Debugger.pause")
        while self._paused_at is None:
            self.call("Performance.getMetrics")  # It is answered even while a script runs.
        places = (frame["location"] for frame in self._paused_at)
        return [at["lineNumber"] + 1 for at in places if at["scriptId"] in self._own_scripts]

    def held_mb(self) -> int:
        return max(processes.resident_bytes(self._browser.process.pid), default=0) >> 20

    def kill(self) -> None:
        self._browser.kill()

    def close(self) -> None:
        self._browser.close()

    def _on_event(self, name: str, event: Message) -> None:
        if name == "request":
            self._answer(event["requestId"], event["request"]["url"])
        elif name == "Page.frameNavigated":
            self.has_arrived = True
        elif name == "Page.frameAttached":
            self.had_frames = True
        elif name == "Debugger.scriptParsed" and event["url"] in ("program.js", self._url):
            self._own_scripts.add(event["scriptId"])
        elif name == "Debugger.paused":
            self._paused_at = event["callFrames"]
        elif name == "Inspector.targetCrashed":
            raise CrashError

    def _on_wait(self) -> None:
        if self._watch and self._watch.is_idle(self._browser.is_waiting_for_us):
            self._browser.send("Runtime.evaluate", expression="__ratchet.release()")

    def _answer(self, request: str, url: str) -> None:
        site = self._site
        file = site and (site.page if url == self._url else site.file(url))
        if not file:
            self.refused.append(url)
            # Unlike other failures, an aborted navigation leaves the page in place.
            self._browser.answer("Fetch.failRequest", requestId=request, errorReason="Aborted")
            return
        caching = "max-age=31536000, immutable" if file.is_lasting else "no-store"
        headers = HEADERS | {"Content-Type": file.media_type, "Cache-Control": caching}
        self._browser.answer(
            "Fetch.fulfillRequest",
            requestId=request,
            responseCode=200,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=base64.b64encode(file.content).decode(),
        )


@cache
def _page_script() -> str:
    parts = (Path(__file__).with_name("page").joinpath(f"{name}.js") for name in _SCRIPTS)
    body = "\n".join(part.read_text(encoding="utf-8") for part in parts)
    return f'(() => {{"use strict";\n{body}}})();\n//# sourceURL=ratchet.js'
