"""What the page says about a program, and its wording for whoever has to mend it."""

import re
from collections.abc import Sequence

from ratchet.record import Record
from ratchet.text import clip
from ratchet.verify.browser.site import ORIGIN, Site
from ratchet.verify.result import Result, Verdict

_FRAME = re.compile(r"(?:\bprogram\.js|/page-\d+\.html):(\d+)")
# The thing that a library complains of: `Unknown shape: star`, `no export named 'Pie'`.
_CULPRIT = re.compile(r"""(?<!\w)['"`]([^'"`]{2,80})['"`]|: (?:\w+\.)*([\w-]{2,})\.?$""")


class Fault(Record):
    message: str
    stack: str


class Report(Record):
    fault: Fault | None = None
    console: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ()
    shows_data: bool = False
    """Certainly. If not, screenshots decide."""
    charts: int = 0
    changed: bool = False
    leaves_traces: bool = False
    """It used workers or storage, which can outlive the page."""

    def result(
        self, verdict: Verdict, site: Site, refused: Sequence[str], screenshot: bytes | None
    ) -> Result:
        addresses = (clip(url.removeprefix(ORIGIN), 200) for url in (*self.blocked, *refused))
        blocked = [url for url in dict.fromkeys(addresses) if url != "/favicon.ico"][:3]
        console = (*self.console, *(f"blocked: {url}" for url in blocked))
        if verdict == "pass":
            return Result("pass", console=console, screenshot=screenshot)
        if self.fault:
            message = clip(self.fault.message.replace(ORIGIN, ""), 1000)
            line = _line_in_stack(self.fault, site) or site.source.only_line_with(
                _culprits(message)
            )
        elif self.charts:
            which = "The chart" if self.charts == 1 else "At least one of the charts"
            message, line = f"{which} shows no data: it has no marks that can be seen.", None
        else:
            message, line = "Nothing was drawn that a person could see as content.", None
        if blocked:
            message += f" (The request for {', '.join(blocked)} was blocked: there is no network.)"
            line = line or site.source.only_line_with(url.lstrip("/") for url in blocked)
        return Result(verdict, message, line, console, screenshot)


def _line_in_stack(fault: Fault, site: Site) -> int | None:
    frame = _FRAME.search(fault.stack)
    return site.source.written_line(int(frame[1])) if frame else None


def _culprits(message: str) -> list[str]:
    names = [quoted or last for quoted, last in _CULPRIT.findall(message.partition(": ")[2])]
    return [form for name in reversed(names) for form in (f"'{name}'", f'"{name}"', name)]
