"""All that one program can reach: its page, its packages and its data files."""

import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ratchet.verify.browser import library
from ratchet.verify.browser.source import Source

ORIGIN = "http://program.localhost"
HEADERS = {
    "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval';"
    " sandbox allow-scripts allow-same-origin allow-forms"
}
_EMPTY_PAGE = '<body style="margin:0"><div id="container" style="width:800px;height:500px"></div>'
_DOCTYPE = re.compile(r"(?:(?:\s|<!--.*?-->)*+<!doctype[^>]*>)?", re.I | re.S)


@dataclass(frozen=True)
class File:
    content: bytes
    media_type: str
    is_lasting: bool = False
    """The same for every program, so the browser may keep it."""


@dataclass(frozen=True)
class Site:
    source: Source
    files: Mapping[str, bytes]
    bundle: Path | None

    @property
    def module(self) -> str | None:
        """The code to run once the page has loaded, unless the page is itself the program."""
        return None if self.source.is_page else self.source.runnable

    @property
    def page(self) -> File:
        tags = ""
        if self.bundle:
            if (self.bundle / "library.css").exists():
                tags = f'<link rel="stylesheet" href="/{self.bundle.name}/library.css">'
            tags += f'<script src="/{self.bundle.name}/library.js"></script>'
        if self.source.is_page:
            # No line is added, so the browser's line numbers are the author's.
            html = _DOCTYPE.sub(lambda doctype: doctype[0] + tags, self.source.runnable, count=1)
        else:
            html = f"<!doctype html>{_EMPTY_PAGE}{tags}"
        return File(html.encode(errors="replace"), "text/html; charset=utf-8")

    def file(self, url: str) -> File | None:
        if not url.startswith(f"{ORIGIN}/"):
            return None
        path = unquote(urlsplit(url).path)[1:]
        media_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        if media_type.startswith("text/"):
            media_type += "; charset=utf-8"
        if path in self.files:
            return File(self.files[path], media_type)
        if self.bundle and path in (f"{self.bundle.name}/library.{end}" for end in ("js", "css")):
            built = self.bundle.parent / path
            return File(built.read_bytes(), media_type, is_lasting=True) if built.exists() else None
        return None


def build(source: Source, files: Mapping[str, bytes], specs: tuple[str, ...]) -> Site:
    """Raises BuildError for an import that cannot be had."""
    imports = source.imports
    if source.is_page and "importmap" in source.written:
        # The page's own map answers for the names that are not installed.
        imports = tuple(name for name in imports if library.has(specs, name))
    return Site(source, files, library.bundle(specs, imports) if imports else None)
