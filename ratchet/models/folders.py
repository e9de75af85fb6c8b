"""Tools that let a model list, read and search files, confined to some folders."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch, translate
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import re2
from pydantic import Field

from ratchet.models.tools import Tool, ToolError
from ratchet.record import Record
from ratchet.templates import delimit
from ratchet.text import clip

_MAX_FILE_BYTES = 2 << 20
_MAX_NAMES = 200
_MAX_MATCHES = 60
_MAX_MATCHES_PER_FILE = 4
_MAX_LINES = 300
_MAX_READ = 30_000
_SECRETS = (
    ".git",
    ".env",
    ".env.*",
    ".npmrc",
    ".netrc",
    ".pypirc",
    ".ssh",
    ".aws",
    "id_rsa*",
    "id_ed25519*",
    "*.pem",
    "*.key",
    "*.p12",
    "credentials",
    "credentials.json",
)
_SECRET = re.compile("|".join(map(translate, _SECRETS)), re.IGNORECASE)


def is_secret(path: PurePosixPath | Path) -> bool:
    return any(map(_SECRET.match, path.parts))


class ListFiles(Record):
    """List files. Paths start with the name of their folder."""

    pattern: str = Field(default="*", description="A glob over whole paths, such as `*/pie*`.")


class ReadFile(Record):
    """Read up to 300 lines of a file."""

    path: str
    first_line: int = Field(default=1, ge=1)


class Grep(Record):
    """Find the lines that match an RE2 regular expression, ignoring letter case."""

    regex: str
    pattern: str = Field(default="*", description="A glob over whole paths.")


@dataclass(frozen=True)
class Folders:
    """Folders by the name that the model knows them by."""

    roots: Mapping[str, Path]

    def tools(self) -> list[Tool[Any]]:
        return [
            Tool("list_files", ListFiles, self._list),
            Tool("read_file", ReadFile, self._read),
            Tool("grep", Grep, self._grep),
        ]

    def resolve(self, name: str) -> Path:
        """The real path, if it stays inside its folder once symlinks are resolved."""
        for root_name, root in self.roots.items():
            if name.startswith(f"{root_name}/") and "\0" not in name:
                root = root.resolve()
                path = (root / name.removeprefix(f"{root_name}/")).resolve()
                if path.is_relative_to(root) and not is_secret(path.relative_to(root)):
                    return path
        raise ToolError(f"{name} is off limits. The folders are: {', '.join(self.roots)}.")

    def files(self, pattern: str = "*") -> Iterator[tuple[str, Path]]:
        for root_name, root in self.roots.items():
            for name, entry in _walk(root_name, str(root.resolve())):
                if fnmatch(name, pattern.replace("**/", "*")) and Path(entry).is_file():
                    with suppress(ToolError):
                        yield name, self.resolve(name) if entry.is_symlink() else Path(entry)

    def _list(self, call: ListFiles) -> str:
        return _first(_MAX_NAMES, (name for name, _ in self.files(call.pattern)))

    def _read(self, call: ReadFile) -> str:
        text = _text(self.resolve(call.path))
        if text is None:
            raise ToolError(f"{call.path} is not a text file of up to 2 MB.")
        lines = text.splitlines()
        part = lines[call.first_line - 1 : call.first_line - 1 + _MAX_LINES]
        span = f"{call.first_line}-{call.first_line + len(part) - 1} of {len(lines)}"
        return delimit(clip("\n".join(part), _MAX_READ), "file", path=call.path, lines=span)

    def _grep(self, call: Grep) -> str:
        try:
            search = re2.compile(f"(?im){call.regex}", _quiet()).search
        except re2.error as error:
            raise ToolError(f"Not an RE2 expression: {error}") from error
        hits = (
            hit
            for name, path in self.files(call.pattern)
            for hit in islice(_matches(name, _text(path) or "", search), _MAX_MATCHES_PER_FILE)
        )
        return _first(_MAX_MATCHES, hits)


def _walk(name: str, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """In order, and lazily, since a tool stops at its first results. Secrets are not entered."""
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if _SECRET.match(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(f"{name}/{entry.name}", entry.path)
            else:
                yield f"{name}/{entry.name}", entry


def _quiet() -> Any:
    options = re2.Options()
    options.log_errors = False
    return options


def _matches(name: str, text: str, search: Callable[[str], object]) -> Iterator[str]:
    if search(text):
        for number, line in enumerate(text.splitlines(), 1):
            if search(line):
                yield f"{name}:{number}: {line.strip()[:200]}"


def _text(path: Path) -> str | None:
    try:
        data = path.read_bytes() if path.stat().st_size <= _MAX_FILE_BYTES else b"\0"
    except OSError:
        return None
    return None if b"\0" in data else data.decode("utf-8-sig", errors="replace")


def _first(limit: int, lines: Iterator[str]) -> str:
    found = list(islice(lines, limit + 1))
    more = ["(There are more. Narrow the search.)"] if len(found) > limit else []
    return "\n".join(found[:limit] + more)
