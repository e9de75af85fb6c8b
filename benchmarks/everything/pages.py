"""Follows the dashboard's links, and times the slowest page of each route."""

import html
import re
import sys
import time
from collections import Counter, deque
from urllib.parse import urljoin, urlsplit

import httpx2
import psutil
from pydantic_core import from_json
from starlette.routing import compile_path

from benchmarks.everything.clock import Clock, Figure
from benchmarks.everything.inputs import MADE_UP
from console.dashboard.app import create_app
from console.dashboard.rendering import job_url
from ratchet.store import jobs

_LINK = re.compile(r'(?:href|src)="([/?][^"#]*)')
_PAGES_A_ROUTE, _QUERIES_A_PATH = 60, 6


def visit_all(clock: Clock) -> None:
    started, server = time.perf_counter(), clock.cli.start("serve", "--port", 0, "--json")
    try:
        url = from_json(server.stdout.readline())["url"]
        with httpx2.Client(base_url=url, timeout=120) as web:
            web.get("/")
            ready, slowest = time.perf_counter() - started, _crawl(web)
        clock.keep("`serve`", Figure(ready, psutil.Process(server.pid).memory_info().rss >> 20))
    finally:
        server.terminate()
        server.wait()
    for route, seconds in sorted(slowest.items()):
        clock.keep(route, Figure(seconds))


def _crawl(web: httpx2.Client) -> dict[str, float]:
    """Each page is asked for once, so the time is that of a first view."""
    paths = [path for path, verbs in create_app().openapi()["paths"].items() if "get" in verbs]
    forms = {path: compile_path(path)[0] for path in paths}
    real = (job for job in jobs.newest_first() if job.status.reason != MADE_UP)
    waiting = deque([*(job_url(job.id) for job in real), "/"])
    seen, visits, slowest = set(waiting), Counter[str](), dict[str, float]()
    while waiting:
        address = waiting.popleft()
        path = urlsplit(address).path
        route = next((route for route, form in forms.items() if form.match(path)), None)
        if not route or visits[route] == _PAGES_A_ROUTE or visits[path] == _QUERIES_A_PATH:
            continue
        visits.update({route, path})
        response = web.get(address)
        assert not response.is_error, address
        slowest[route] = max(slowest.get(route, 0), response.elapsed.total_seconds())
        written = [response.headers.get("location", ""), *_LINK.findall(response.text)]
        links = dict.fromkeys(urljoin(address, html.unescape(link)) for link in written)
        new = [link for link in links if link not in seen]
        seen.update(new)
        waiting += new
    if missed := sorted(forms.keys() - slowest.keys()):
        print(f"No link led to {', '.join(missed)}.", file=sys.stderr)
    return slowest
