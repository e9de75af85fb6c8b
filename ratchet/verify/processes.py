"""What a program's processes use of this machine."""

import os
from contextlib import suppress

import psutil

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2


def family(pid: int) -> list[psutil.Process]:
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def resident_bytes(pid: int) -> list[int]:
    """Of the process and each of its descendants."""
    sizes = []
    for process in family(pid):
        with suppress(psutil.Error):
            sizes.append(process.memory_info().rss)
    return sizes
