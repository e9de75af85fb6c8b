"""The commands that read jobs. They use the store alone, and never set a worker going."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from console import options
from console.output import Output

if TYPE_CHECKING:
    from ratchet.store.jobs import Job

commands = typer.Typer()
_PANEL = "See jobs"


@commands.command("list", rich_help_panel=_PANEL)
def list_jobs(as_json: options.Json = False) -> None:
    """List campaigns and other jobs, newest first.

    Example: ratchet list --json
    """
    from console.progress import status_fields
    from ratchet.store import jobs
    from ratchet.templates import dollars

    output, found = Output(as_json), jobs.newest_first()
    for job in found:
        output.row(status_fields(job))
    if not found:
        output.say("There are no jobs yet. `ratchet demo` runs one.")
    elif not as_json:
        output.table(
            ("ID", "KIND", "STATE", "ROUND", "COST", "SUBJECT"),
            [
                (j.id, j.kind, j.status.outcome or j.status.state, j.status.round, cost, j.subject)
                for j in found
                for cost in [dollars(j.cost_usd)]
            ],
        )


@commands.command(rich_help_panel=_PANEL)
def status(job: options.LatestJobId = None, as_json: options.Json = False) -> None:
    """Show the last status that a job saved.

    Example: ratchet status charts-20270102-3f2a
    """
    _show(_find(job), Output(as_json))


@commands.command(rich_help_panel=_PANEL)
def watch(job: options.LatestJobId = None, as_json: options.Json = False) -> None:
    """Follow a job until it finishes, with the time and cost left. Ctrl-C leaves it running.

    Example: ratchet watch
    """
    from console.progress import Watcher, status_fields

    output, told = Output(as_json), None
    with Watcher(_find(job).id, output) as watcher:
        while (latest := watcher.look()).status.state != "finished":
            if (latest.status.needs_operator and not sys.stdin.isatty()) or _is_stranded(latest):
                break
            if told != (told := (latest.status.state, latest.status.phase, latest.status.round)):
                output.row(status_fields(latest))
            time.sleep(0.25)
    _show(latest, output)
    raise typer.Exit(int(latest.status.state != "finished"))


@commands.command(rich_help_panel=_PANEL)
def report(
    job: options.LatestJobId = None,
    path: Annotated[
        Path | None,
        typer.Option("--output", "--out", "-o", dir_okay=False, help="Default: ID.html, here."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a campaign's rounds, failures and edits as one HTML file.

    Example: ratchet report charts-20270102-3f2a --output report.html
    """
    from console.dashboard.campaign.report import report
    from console.progress import status_fields
    from ratchet.errors import BadInputError

    found = _find(job)
    file = (path or Path(f"{found.id}.html")).absolute()
    try:
        file.write_text(report(found), encoding="utf-8")
    except OSError as error:
        raise BadInputError(f"Cannot write {file}: {error.strerror}. Change --output.") from error
    Output(as_json).row(status_fields(found) | {"file": file}, f"Wrote {file}")


def _find(job: str | None) -> "Job":
    from ratchet.errors import BadInputError
    from ratchet.store import jobs

    if found := [jobs.get(job)] if job else jobs.newest_first(most=1):
        return found[0]
    raise BadInputError("There are no jobs yet. `ratchet demo` runs one.")


def _show(job: "Job", output: Output) -> None:
    from console.progress import look_ahead, status_fields, status_line

    ahead = look_ahead(job)
    left = {"seconds_left": ahead and ahead.seconds, "usd_left": ahead and ahead.usd}
    output.row(status_fields(job) | left, f"{job.id} ({job.subject})\n{status_line(job, ahead)}")
    if _is_stranded(job):
        output.warn(
            "The embedded stack is not running. `ratchet run` or `ratchet serve` starts it."
        )


def _is_stranded(job: "Job") -> bool:
    from console.stack import state

    if job.status.state == "finished" or not state.has_ended():
        return False
    from console.stack.connection import cluster

    return cluster() is None
