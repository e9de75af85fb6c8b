"""Recall and speed of search: `python -m benchmarks.search CORPUS [--only recall|speed]`.

CORPUS holds `skills/NAME/` and `retrieval.jsonl`, with rows of `skill`, `query` and `relevant`.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median, quantiles

from benchmarks import copies
from ratchet.knowledge import revisions
from ratchet.knowledge.base import KnowledgeBase
from ratchet.knowledge.document import Document
from ratchet.record import Record

_DOCUMENTS = 5000
_EDITS = 10


class Labelled(Record):
    skill: str
    query: str
    relevant: frozenset[str]


def recall(rows: Sequence[Labelled], bases: dict[str, KnowledgeBase]) -> float:
    return mean(
        len(row.relevant.intersection(bases[row.skill].index.search(row.query, 5)))
        / min(5, len(row.relevant))
        for row in rows
    )


def report_recall(rows: Sequence[Labelled], bases: dict[str, KnowledgeBase]) -> None:
    groups = {"all": rows, "tuning half (even rows)": rows[::2], "other half": rows[1::2]}
    groups |= {name: [row for row in rows if row.skill == name] for name in bases}
    for name, group in groups.items():
        print(f"recall@5 {recall(group, bases):.3f}  {name}, {len(group)} queries")


def report_speed(rows: Sequence[Labelled], bases: dict[str, KnowledgeBase]) -> None:
    files = copies.of_documents([d for base in bases.values() for d in base.references], _DOCUMENTS)
    revisions.save("0", files)
    started = time.perf_counter()
    index = revisions.load("0").index
    size, taken = sum(map(len, files.values())) / 1e6, time.perf_counter() - started
    print(f"first index of {len(files)} documents, {size:.0f} MB: {taken:.2f} s")

    seconds = []
    for edit, path in enumerate(list(files)[:: _DOCUMENTS // _EDITS], 1):
        started, word = time.perf_counter(), f"added{edit}"
        changed = Document(path, f"{files[path].decode()}\n{word}\n")
        revisions.save_changes(str(edit), str(edit - 1), [changed])
        index = revisions.load(str(edit)).index
        assert index.search(word, 1) == [path]
        seconds.append(time.perf_counter() - started)
    print(
        f"edit, store, load and search: median {median(seconds):.2f} s, most {max(seconds):.2f} s"
    )

    milliseconds = []
    for row in rows:
        started = time.perf_counter()
        index.search(row.query, 5)
        milliseconds.append((time.perf_counter() - started) * 1000)
    slow = quantiles(milliseconds, n=20)[-1]
    print(f"query: median {median(milliseconds):.1f} ms, 95th percentile {slow:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=["recall", "speed"])
    given = parser.parse_args()
    lines = (given.corpus / "retrieval.jsonl").read_bytes().splitlines()
    rows = [Labelled.model_validate(json.loads(line)) for line in lines]
    names = sorted({row.skill for row in rows})
    bases = {name: KnowledgeBase.from_folder(given.corpus / "skills" / name) for name in names}
    if given.only != "speed":
        report_recall(rows, bases)
    if given.only != "recall":
        with tempfile.TemporaryDirectory() as home:
            os.environ["RATCHET_HOME"] = home
            os.environ.pop("RATCHET_DATABASE_URL", None)
            report_speed(rows, bases)


if __name__ == "__main__":
    main()
