"""`ratchet revise`."""

from typing import Annotated

import typer

from console import options
from console.output import Output

commands = typer.Typer()


@commands.command(rich_help_panel="Improve skills")
def revise(
    job: options.JobId,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="EDIT", help="An edit to leave out. Repeat it.")
    ] = None,
    onto: Annotated[
        str | None, typer.Option(metavar="REF", help="A newer commit, or another branch.")
    ] = None,
    why: Annotated[str | None, typer.Option(help="Why, for the editor of later campaigns.")] = None,
    detach: options.Detach = False,
    as_json: options.Json = False,
) -> None:
    """Drop edits or move to a newer base, prove the rest again and update the pull request.

    Example: ratchet revise charts-20270102-3f2a --drop 1.2a --why "We keep the old call"
    """
    from console import campaigns
    from ratchet.campaign import revision
    from ratchet.errors import BadInputError

    if not drop and not onto:
        raise BadInputError("Give --drop EDIT, --onto REF, or both.")
    plan = revision.plan(job, drop or [], onto, why)
    raise typer.Exit(campaigns.revise(plan, detach, Output(as_json)))
