"""What we need of a Markdown text: its fenced blocks, its links and its anchors."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import pyromark

from ratchet.text import plain

Pieces = Iterator[tuple[str, Any, int, int]]
"""The parser's events: name, detail, first byte and end. An element ends with `/Name`."""

_HTML_ANCHOR = re.compile(r"<[^<>]*\b(?:id|name)=[\"']([^\"']+)|\{#([\w-]+)\}")
_TAB_AFTER_FENCE = re.compile(r"(```|~~~) *\t[ \t]*$", re.MULTILINE)
_PROSE = {"Text", "Code", "InlineHtml", "/Emphasis", "/Strong", "/Link", "/Image", "/Paragraph"}


@dataclass(frozen=True)
class Fence:
    line: int
    info: str
    code: str
    closed: bool
    heading: str
    lead: str
    """The last line of the paragraph just above it."""
    html: str
    """The HTML block, such as a comment, just above it."""


class Markdown:
    def __init__(self, text: str) -> None:
        # The parser, unlike CommonMark, lets no tab follow a closing fence.
        text = _TAB_AFTER_FENCE.sub(r"\1", plain(text)) if "\t" in text else plain(text)
        self._source = text.encode(errors="replace")  # a model can write half a character
        self._counted, self._line = 0, 1

    def fences(self) -> Iterator[Fence]:
        heading, above, pieces = "", ("", 0, 0), self._pieces()
        for name, detail, start, end in pieces:
            if name == "Heading":
                heading = _text_in(name, pieces)
            elif name == "CodeBlock":
                code = _text_in(name, pieces)
                if detail != "Indented":
                    kind, first, last = above
                    lines = self._source[start:end].rstrip(b"\n").count(b"\n")
                    yield Fence(
                        line=self._line_of(start),
                        info=detail["Fenced"],
                        code=code,
                        closed=lines > len(io.StringIO(code).readlines()),
                        heading=heading,
                        lead=self._last_line(last) if kind in _PROSE else "",
                        html=self._source[first:last].decode() if kind == "/HtmlBlock" else "",
                    )
            above = name, start, end

    def links(self) -> Iterator[tuple[int, str]]:
        """The line and address of each link and image."""
        for name, detail, start, _ in self._pieces():
            if name in ("Link", "Image") and detail["link_type"] != "Email":
                yield self._line_of(start), detail["dest_url"]

    def code_spans(self) -> Iterator[tuple[int, str]]:
        for name, detail, start, _ in self._pieces():
            if name == "Code":
                yield self._line_of(start), detail

    def anchors(self) -> set[str]:
        """As GitHub names them."""
        found, seen, pieces = {"top"}, Counter[str](), self._pieces()
        for name, _, start, end in pieces:
            if name == "CodeBlock":
                _text_in(name, pieces)
            elif name in ("Heading", "HtmlBlock", "InlineHtml", "Text"):
                written = _HTML_ANCHOR.findall(self._source[start:end].decode())
                found.update("".join(named).lower() for named in written)
            if name == "Heading":
                words = _text_in(name, pieces)
                slug = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
                found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
                seen[slug] += 1
        return found

    def _pieces(self) -> Pieces:
        event: Any
        for event, place in pyromark.events_with_range(self._source.decode()):
            name, detail = _named(event)
            if name in ("Start", "End"):
                inner, detail = _named(detail)
                name = inner if name == "Start" else f"/{inner}"
            yield name, detail, place["start"], place["end"]

    def _line_of(self, offset: int) -> int:
        if offset < self._counted:
            self._counted, self._line = 0, 1
        self._line += self._source.count(b"\n", self._counted, offset)
        self._counted = offset
        return self._line

    def _last_line(self, end: int) -> str:
        line = self._source[self._source.rfind(b"\n", 0, end - 1) + 1 : end]
        return line.decode().strip()


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else event.popitem()


def _text_in(element: str, pieces: Pieces) -> str:
    """Read on to the element's end."""
    inside = takewhile(lambda piece: piece[0] != f"/{element}", pieces)
    return "".join(detail for name, detail, _, _ in inside if name in ("Text", "Code"))
