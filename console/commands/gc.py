"""`ratchet gc`."""

import time
from typing import Annotated

import typer

from console import options
from console.output import Output

commands = typer.Typer()


@commands.command(rich_help_panel="Operate")
def gc(
    older_than: Annotated[
        float, typer.Option(min=0, metavar="DAYS", help="Only jobs that ended this long ago.")
    ] = 30,
    traces_older_than: Annotated[
        float | None,
        typer.Option(min=0, metavar="DAYS", help="Also delete traces that began this long ago."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: options.Json = False,
) -> None:
    """Reclaim the screenshots and transcripts of old jobs. Their results stay.

    Example: ratchet gc --older-than 7
    """
    from ratchet.store.reclaiming import reclaim
    from ratchet.text import counted
    from ratchet.traces.retention import forget

    freed = reclaim(time.time() - older_than * 86_400, dry_run)
    fields = freed.model_dump() | {"dry_run": dry_run}
    text = (
        f"{'Would reclaim' if dry_run else 'Reclaimed'} {freed.bytes / 1e6:,.1f} MB from"
        f" {counted(freed.jobs, 'job')} that ended over {older_than:g} days ago."
    )
    if traces_older_than is not None:
        gone = forget(time.time() - traces_older_than * 86_400, dry_run)
        fields["traces"] = gone.model_dump()
        text += (
            f" {'Would delete' if dry_run else 'Deleted'} {counted(gone.operations, 'operation')}"
            f" ({gone.bytes / 1e6:,.1f} MB); {gone.kept} more stay for open fixes."
        )
    Output(as_json).row(fields, text)
