"""A whole check: every rule and every example, or only what is new since a commit."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache, cached_property
from pathlib import PurePosixPath

from ratchet.check.examples import Examiner, Placed
from ratchet.check.finding import EXAMPLE, Finding
from ratchet.check.links import dead_links
from ratchet.check.lint import lint
from ratchet.check.sources import Source
from ratchet.errors import BadInputError
from ratchet.fingerprint import fingerprint
from ratchet.knowledge.document import Document


class _Reading:
    def __init__(self, source: Source, read: Callable[[str, bytes], Document]) -> None:
        self._source = source
        self._documents: dict[str, Document] = {}
        self._unreadable: list[Finding] = []
        for path, data in source.documents.items():
            try:
                self._documents[path] = read(path, data)
            except BadInputError as error:
                said = str(error).removeprefix(path).lstrip(":0123456789 ")
                self._unreadable.append(Finding(path, 1, "unreadable", "error", said))

    def lints(self) -> list[Finding]:
        folder, documents = self._source.folder, self._documents
        found = [f for path, document in documents.items() for f in lint(document, folder / path)]
        return [*self._unreadable, *found, *dead_links(self._source, documents)]

    @cached_property
    def placed(self) -> list[Placed]:
        verifiers, folder = self._source.verifiers, self._source.folder
        setups = {path: verifiers.of(folder / path) for path in self._documents}
        return [
            Placed(path, example, setups[path])
            for path, document in self._documents.items()
            for example in document.examples
        ]

    async def examine(self, chosen: Collection[Placed]) -> list[Finding]:
        return await Examiner(self.placed).examine(chosen)


async def check(source: Source, before: Source | None = None) -> list[Finding]:
    """With `before`, an example that has not changed is not run, and an old fault only warns."""
    read = cache(Document.from_bytes)  # so a document that has not changed is parsed once
    now = _Reading(source, read)
    if before is None:
        lints, ran = await asyncio.gather(asyncio.to_thread(now.lints), now.examine(now.placed))
        return _in_order([*lints, *ran])
    then = _Reading(before, read)
    old, kept = set(map(_content, then.placed)), set(map(_content, now.placed))
    found = [*now.lints(), *await now.examine([p for p in now.placed if _content(p) not in old])]
    failing = {_name(f.path) for f in found if f.is_fault and f.rule == EXAMPLE}
    replaced = [p for p in then.placed if _name(p.path) in failing and _content(p) not in kept]
    known = Counter(_identity(f) for f in [*then.lints(), *await then.examine(replaced)])
    findings = []
    for finding in found:
        known[_identity(finding)] -= 1
        is_old = finding.is_fault and known[_identity(finding)] >= 0
        said = f"{finding.error} (not new)"
        findings.append(replace(finding, verdict="warning", error=said) if is_old else finding)
    return _in_order(findings)


def _content(placed: Placed) -> tuple[object, ...]:
    example = placed.example
    return example.code, example.language, example.kind, example.mark, placed.setup


def _name(path: str) -> str:
    return PurePosixPath(path).name


def _identity(finding: Finding) -> tuple[str, ...]:
    """The same for a fault whose line or folder has moved."""
    said = finding.error or ""
    same = fingerprint(said) if finding.rule == EXAMPLE else said
    return _name(finding.path), finding.rule, finding.verdict, same


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.line))
