"""Behaviours, and the runs of inspection."""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from console import analysis
from console.dashboard.pages.jobs import FoundJob
from console.dashboard.paging import PageNumber, paged
from console.dashboard.rendering import Link, found, job_url, page
from console.output import Output
from ratchet import settings
from ratchet.store import jobs, ledger
from ratchet.traces import operations
from ratchet.traces.behaviours.behaviour import behaviours, worst_first
from ratchet.traces.patterns.inspection import findings, results
from ratchet.traces.records import OWNER

router = APIRouter()
navigation = [Link("Inspections", "/inspections", 26), Link("Behaviours", "/behaviours", 28)]
job_pages = {"inspection": "/inspections/{id}"}


@router.get("/behaviours")
def all_behaviours(request: Request, number: PageNumber = 1) -> HTMLResponse:
    shown = paged(worst_first(), number)
    return page(request, "traces/behaviours.html", live=True, behaviours=shown)


@router.get("/behaviours/{id}")
def one_behaviour(request: Request, id: str) -> HTMLResponse:
    behaviour = found(behaviours.find(OWNER, id), f"behaviour {id}")
    recent = operations.newest_first(25, behaviour=id)
    return page(request, "traces/behaviour.html", behaviour=behaviour, recent=recent)


@router.get("/inspections")
def all_inspections(request: Request, number: PageNumber = 1) -> HTMLResponse:
    runs = paged(jobs.newest_first("inspection"), number)
    ended = {job.id: results.find(job.id, "result") for job in runs.items}
    return page(request, "traces/inspections.html", live=True, runs=runs, results=ended)


@router.get("/inspections/{id}")
def one_inspection(request: Request, job: FoundJob) -> HTMLResponse:
    return page(
        request,
        "traces/inspection.html",
        live=job.status.state != "finished",
        job=job,
        result=results.find(job.id, "result"),
        activated=[pattern for part in findings.all(job.id) for pattern in part.activated],
        spending=ledger.spending(job.id),
    )


@router.post("/inspections")
def start_inspection() -> RedirectResponse:
    return _start("Inspection")


@router.post("/behaviours")
def start_behaviour_analysis() -> RedirectResponse:
    return _start("Behaviours")


def _start(workflow: analysis.Workflow) -> RedirectResponse:
    job = analysis.run(workflow, settings.load(Path.cwd()), Output(), detach=True)
    return RedirectResponse(job_url(job.id), 303)
