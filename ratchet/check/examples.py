"""Runs the examples of documents, and says which are broken."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from ratchet.check import excuses
from ratchet.check.finding import EXAMPLE, Finding
from ratchet.errors import TransientError
from ratchet.knowledge.examples import Example
from ratchet.verify import runners
from ratchet.verify.result import Result
from ratchet.verify.settings import Verification

NO_RUNNER = "nothing is set up to run its language"

_TRIES = 3
_NOT_RUN = {
    "complete": NO_RUNNER,
    "fragment": "it is a fragment",
    "counter_example": "it is a counter-example",
}


@dataclass(frozen=True, eq=False)
class Placed:
    path: str
    example: Example
    setup: Verification


class Examiner:
    def __init__(self, all_examples: Collection[Placed]) -> None:
        self._by_path: dict[str, list[Example]] = {}
        for placed in all_examples:
            self._by_path.setdefault(placed.path, []).append(placed.example)

    async def examine(self, chosen: Collection[Placed]) -> list[Finding]:
        """In the order given."""
        able = cache(lambda setup: runners.runners(runners.for_examples(setup)))
        needed = {
            placed: runner
            for placed in chosen
            if placed.example.kind == "complete"
            for runner in reversed(able(placed.setup))
            if placed.example.language in runner.languages
        }
        # A missing tool must not look like many broken examples.
        for runner in dict.fromkeys(needed.values()):
            await asyncio.to_thread(runner.require)
            await runner.warm_up()
        results = dict(zip(needed, await asyncio.gather(*map(_run, needed)), strict=True))
        return [self._finding(placed, results.get(placed)) for placed in chosen]

    def _finding(self, placed: Placed, result: Result | None) -> Finding:
        example = placed.example
        where = (placed.path, example.line, EXAMPLE)
        if result is None:
            return Finding(*where, "skipped", _NOT_RUN[example.kind], example=example)
        if result.verdict != "pass" and (why := self._excuse(placed, result)):
            return Finding(*where, "skipped", why, example=example)
        line = result.line and example.line + result.line
        return Finding(*where, result.verdict, result.error, line, example)

    def _excuse(self, placed: Placed, result: Result) -> str | None:
        above = (e.code for e in self._by_path[placed.path] if e.line < placed.example.line)
        around = excuses.Surroundings(self._importable, placed.setup.packages, "\n".join(above))
        return excuses.excuse(placed.example, result, around)

    @cached_property
    def _importable(self) -> set[str]:
        every = chain.from_iterable(self._by_path.values())
        return excuses.imported_names(e for e in every if e.kind != "counter_example")


async def _run(placed: Placed, tries: int = _TRIES) -> Result | None:
    try:
        return await runners.run_example(placed.example, placed.setup)
    except TransientError:
        if tries == 1:
            raise
        return await _run(placed, tries - 1)
