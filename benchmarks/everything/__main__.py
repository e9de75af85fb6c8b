"""python -m benchmarks.everything CORPUS [--times 0.1 --times 10] [--only TOUR]"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import typer

from benchmarks.everything.measuring import measure


def main(corpus: Path, times: list[float] = [0.1, 1, 10], only: list[str] = []) -> None:  # noqa: B006
    """Print a table with a column for each size."""
    # A process for each size, since a process keeps to one home.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        columns = [pool.submit(measure, corpus.resolve(), size, only).result() for size in times]
    print("| |", *(f"{size:g}× |" for size in times))
    print("|---|" + "--:|" * len(times))
    for name in dict.fromkeys(name for column in columns for name in column):
        print(f"| {name} |", *(f"{column.get(name, '')} |" for column in columns))


if __name__ == "__main__":
    typer.run(main)
