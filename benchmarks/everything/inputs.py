"""Inputs that are some number of times the size of the corpus."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

from benchmarks import copies
from console.example_agent import EXAMPLE, World
from ratchet import settings
from ratchet.campaign import snapshot
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.document import MAIN
from ratchet.models.offline.server import Response
from ratchet.store import jobs
from tests.support import projects

T = TypeVar("T")

MADE_UP = "made up"

_projects: Any = projects  # the tests' code has no types


def scaled(items: Sequence[T], times: float) -> list[T]:
    return list(islice(cycle(items), math.ceil(len(items) * times)))


def write_lines(file: Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


def lines(source: Path, folder: Path, times: float) -> Path:
    rows = scaled([json.loads(line) for line in source.read_bytes().splitlines()], times)
    return write_lines(folder / source.name, (row | {"id": str(n)} for n, row in enumerate(rows)))


def skills(corpus: Path, repo: Path, times: float) -> Path:
    """A repository with every skill of the corpus, and their cases."""
    files: dict[str, str | bytes] = {}
    for folder in (corpus / "skills").iterdir():
        base = KnowledgeBase.from_folder(folder)
        made = copies.of_documents(base.references, len(scaled(base.references, times)))
        made[MAIN] = (folder / MAIN).read_bytes()
        files |= {f"skills/{folder.name}/{path}": data for path, data in made.items()}
    for file in (corpus / "cases").iterdir():
        cases = [
            case | {"id": f"{file.stem}-{n}", "description": f"({n}) {case['description']}"}
            for n, case in enumerate(scaled(json.loads(file.read_bytes()), times))
        ]
        files[f"cases/{file.name}"] = json.dumps(cases, ensure_ascii=False)
    _projects.write(repo, files)
    _projects.commit_all(repo)
    return repo


def old_jobs(repo: Path, count: int) -> None:
    """Campaigns that were cancelled before they began, to fill the lists."""
    project = settings.load(repo)
    taken = snapshot.take(project, project.skill_name(None), snapshot.Selection())
    for _ in range(count):
        jobs.save(taken.store("campaign").ended("cancelled", MADE_UP).but(version=1))


class _Recorder(World):
    def __init__(self) -> None:
        super().__init__()
        self.spans: list[str] = []

    def reply(self, path: str, headers: Mapping[str, str], body: dict[str, Any]) -> Response:
        if path != "/v1/traces":
            return super().reply(path, headers, body)
        self.spans.append(json.dumps(body))
        return Response(b"{}")


def traces(file: Path, count: int) -> Path:
    """The example agent's traffic, repeated under new ids until it holds `count` operations."""
    questions = (EXAMPLE / "questions.txt").read_text(encoding="utf-8").splitlines()
    with closing(_Recorder()) as world:
        world.ask(EXAMPLE, questions)
    mark = '"traceId": "'
    with file.open("w") as opened:
        for copy in range(math.ceil(count / len(questions))):
            for span in world.spans:
                before, _, after = span.partition(mark)
                print(f"{before}{mark}{copy:06x}{after[6:]}", file=opened)
    return file
