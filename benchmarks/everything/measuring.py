"""One size: the tours, the pages that they filled, and then the commands that clear up."""

from pathlib import Path

from benchmarks.everything import pages
from benchmarks.everything.clock import Clock, Figure
from benchmarks.everything.tours import TOURS, Tour
from benchmarks.orchestration.rig import rig


def measure(corpus: Path, times: float, only: list[str]) -> dict[str, Figure]:
    with rig() as scratch:
        clock = Clock(scratch.cli)
        for tour in TOURS:
            if not only or tour.__name__ in only:
                tour(Tour(corpus, times, scratch, clock))
        pages.visit_all(clock)
        clock("gc", "--older-than", 0)
        clock("stop")
        return clock.figures
