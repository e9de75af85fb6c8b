"""`ratchet eval`."""

from pathlib import Path
from typing import Annotated

import typer

from console import options
from console.output import Output

commands = typer.Typer()


@commands.command("eval", rich_help_panel="Improve skills", context_settings=options.LOOSE_IDS)
def evaluate(
    context: typer.Context,
    skill: options.SkillName = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Compare with this commit: affected cases.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="With --base: every case.")] = False,
    sample: Annotated[int | None, typer.Option(help="Only a seeded sample of this size.")] = None,
    ids: options.Ids = None,
    seed: Annotated[int | None, typer.Option(help="Picks the sample.")] = None,
    retrieval: Annotated[
        str | None, typer.Option(help="tool-call or bm25; as controls, context7 or none.")
    ] = None,
    model: options.ModelName = None,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    concurrency: Annotated[int | None, typer.Option(help="Model calls at once.")] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the Markdown summary here.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure the skill as it is on disk, alone or against a commit. Edits nothing.

    Example: ratchet eval --base main
    """
    from console import evaluations
    from ratchet import settings
    from ratchet.campaign.snapshot import Selection
    from ratchet.errors import BadInputError
    from ratchet.evaluation import plan

    selection = Selection(sample is None, options.case_ids(context, ids))
    choices = full + bool(selection.ids) + (sample is not None)
    if choices > 1:
        raise BadInputError("Give only one of --full, --sample and --ids.")
    if summary and not summary.parent.is_dir():
        raise BadInputError(f"--summary: there is no folder {summary.parent}.")
    if summary and summary.is_dir():
        raise BadInputError(f"--summary: {summary} is a folder. Name a file.")
    project = settings.load(Path.cwd(), options.settings_among(context))
    planned = plan.make(project, project.skill_name(skill), selection, base)
    if planned.baseline and not choices:
        planned = plan.narrowed(planned)
    raise typer.Exit(evaluations.run(project, planned, summary, Output(as_json)))
