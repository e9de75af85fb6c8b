"""Turns failed operations into cases, so that a campaign learns from production."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ratchet.cases.case import MAX_ID, Case
from ratchet.cases.files import read_cases
from ratchet.errors import BadInputError
from ratchet.store import database
from ratchet.text import read_text
from ratchet.traces import operations
from ratchet.traces.patterns import catalogue, counts
from ratchet.traces.records import PROMPT_START, Operation

_SEARCHED = 20_000


@dataclass(frozen=True)
class Harvest:
    added: list[Case]
    repeated: int
    without_prompt: int


def append_cases(path: Path, pattern: str | None, limit: int, rubric: str | None) -> Harvest:
    """Add a case for each request that failed, newest first, unless the file has it already."""
    if path.suffix != ".jsonl":
        raise BadInputError(f"{path}: cases are written as JSON Lines, so name it *.jsonl.")
    before = read_text(path) if path.exists() else ""
    known = read_cases([path]) if before.strip() else []
    seen = {key for case in known for key in (case.id, case.prompt_hash)}
    added, repeated, without_prompt = list[Case](), 0, 0
    for operation, cause in _failures(pattern):
        if len(added) == limit:
            break
        if (id := f"op-{operation.id}"[:MAX_ID]) in seen:
            repeated += 1
            continue
        is_whole = len(operation.prompt) < PROMPT_START
        if not (
            prompt := (operation if is_whole else operations.load(operation.id)).prompt.strip()
        ):
            without_prompt += 1
            continue
        case = Case(id=id, prompt=prompt, tags=("production", *cause))
        if case.prompt_hash in seen:
            repeated += 1
            continue
        seen |= {case.id, case.prompt_hash}
        added.append(case)
    check = {"assert": [{"type": "llm-rubric", "value": rubric}]} if rubric else {}
    rows = [case.model_dump(include={"id", "prompt", "tags"}) | check for case in added]
    if rows:
        lead = "\n" if before and not before.endswith("\n") else ""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8") as file:
                file.write(lead + "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in rows))
        except OSError as error:
            raise BadInputError(f"{path}: {error.strerror}.") from error
    return Harvest(added, repeated, without_prompt)


def _failures(pattern: str | None) -> Iterator[tuple[Operation, tuple[str, ...]]]:
    """Operations with their pattern. No document can mend an outage or an empty account."""
    if pattern:
        found = counts.operations_of(catalogue.get(pattern).id, _SEARCHED // 5)
        yield from ((operation, (pattern,)) for operation in found)
        return
    with database.reading() as connection:
        matcher = catalogue.matcher(connection)
    for operation in operations.newest_first(_SEARCHED, status="error"):
        if not (cause := operation.error and matcher.match(operation.error)):
            yield operation, ()
        elif cause.category == "harness_bug":
            yield operation, (cause.id,)
