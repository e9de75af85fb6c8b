"""Follows the dashboard's links, and times the slowest page of each route."""

import html
import re
import time
from collections import Counter, deque
from urllib.parse import urljoin, urlsplit

import httpx2
import psutil
from pydantic_core import from_json
from starlette.routing import compile_path

from benchmarks.everything.clock import Clock, Figure
from console.dashboard.app import create_app

_LINK = re.compile(r'(?:href|src)="([/?][^"#]*)')
_PAGES_A_ROUTE = 8


def visit_all(clock: Clock) -> None:
    started, server = time.perf_counter(), clock.cli.start("serve", "--port", 0, "--json")
    try:
        url = from_json(server.stdout.readline())["url"]
        with httpx2.Client(base_url=url, timeout=120, follow_redirects=True) as web:
            web.get("/").raise_for_status()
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
    routes = {path: compile_path(path)[0] for path in paths}

    def route_of(path: str) -> str | None:
        return next((route for route, form in routes.items() if form.match(path)), None)

    waiting, seen, visits, slowest = deque(["/"]), {"/"}, Counter[str](), dict[str, float]()
    while waiting:
        address = waiting.popleft()
        route = route_of(urlsplit(address).path)
        if route is None or visits[route] == _PAGES_A_ROUTE:
            continue
        visits[route] += 1
        response = web.get(address).raise_for_status()
        for step in (*response.history, response):
            reached = route_of(step.url.path) or route
            slowest[reached] = max(slowest.get(reached, 0), step.elapsed.total_seconds())
        here = response.url.raw_path.decode()
        links = (urljoin(here, html.unescape(link)) for link in _LINK.findall(response.text))
        waiting += (new := [link for link in dict.fromkeys(links) if link not in seen])
        seen.update(new)
    if missed := routes.keys() - slowest.keys():
        print(f"No link led to {', '.join(sorted(missed))}.")
    return slowest
