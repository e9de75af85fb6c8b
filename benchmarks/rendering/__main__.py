"""Measures `ratchet render` as a whole process: python -m benchmarks.rendering --help"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from itertools import cycle, islice
from pathlib import Path

import psutil
import typer

from benchmarks.rendering import programs
from benchmarks.rendering.programs import Suite
from ratchet.verify.processes import family

app = typer.Typer()


@contextmanager
def render(suite: Suite, *options: str) -> Iterator[subprocess.Popen[bytes]]:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(asdict(program)) + "\n" for program in suite.programs)
        file.flush()
        packages = [f"--package={package}" for package in suite.packages]
        command = [Path(sys.executable).with_name("ratchet"), "render", file.name, "--json"]
        with subprocess.Popen(
            [*map(str, command), *packages, *options], stdout=subprocess.PIPE
        ) as run:
            yield run


def check(suite: Suite, *options: str) -> float:
    """Print how many labels are matched, and return the seconds taken."""
    started = time.perf_counter()
    with render(suite, *options) as run:
        rows = [json.loads(line) for line in run.stdout or ()]
    seconds = time.perf_counter() - started
    pairs = zip(suite.programs, rows, strict=True)
    wrong = [row for program, row in pairs if row["verdict"] != program.expected]
    print(f"{suite.name}: {len(rows) - len(wrong)} of {len(rows)} in {seconds:.1f} s", flush=True)
    for row in wrong:
        print(f"  {row['id']}: {row['verdict']}: {row['error']}")
    return seconds


@app.command()
def verdicts(corpus: Path | None = None, load: bool = False, screenshots: str = "") -> None:
    """Compare verdicts with labels. --load keeps two busy loops running on each core."""
    loops = 2 * (os.cpu_count() or 1) if load else 0
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(loops)]
    try:
        for suite in [*(programs.corpus(corpus) if corpus else []), *programs.twins()]:
            check(suite, *([f"--screenshots={screenshots}"] if screenshots else []))
    finally:
        for process in busy:
            process.kill()
            process.wait()


@app.command()
def speed(corpus: Path, baseline: Path) -> None:
    """Time the corpus, against a script that takes the G2 file and prints its own `seconds`."""
    g2, *others = programs.corpus(corpus)
    command = [sys.executable, baseline, corpus / "antv/programs/g2.jsonl"]
    ours = check(g2)
    theirs = json.loads(subprocess.check_output(list(map(str, command))))["seconds"]
    print(f"baseline: {theirs:.1f} s, so we are {theirs / ours:.1f} times as fast", flush=True)
    for suite in others:
        check(suite)


@app.command()
def memory(corpus: Path, count: int = 2000) -> None:
    """Peak memory of all our processes (proportional set size; Linux), for each 200 programs."""
    g2 = programs.corpus(corpus)[0]
    many = [replace(each, id=str(n)) for n, each in enumerate(islice(cycle(g2.programs), count))]
    peak = 0
    with render(replace(g2, programs=many)) as run:
        for done, _ in enumerate(run.stdout or (), 1):
            if done % 10 == 0:
                peak = max(peak, sum(map(_size, family(run.pid))))
            if done % 200 == 0:
                print(f"{done}: {peak >> 20} MB", flush=True)
                peak = 0


def _size(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(process.memory_full_info().pss)
    return 0


app()
