"""`ratchet inspect` and `ratchet behaviours`."""

from pathlib import Path

import typer

from console import options
from console.output import Output

commands = typer.Typer()
_PANEL = "Evolve an agent"


@commands.command(rich_help_panel=_PANEL)
def inspect(
    context: typer.Context,
    model: options.ModelName = None,
    budget_usd: options.BudgetUsd = None,
    as_json: options.Json = False,
) -> None:
    """Have a model write patterns and bug reports for the errors that have none.

    Example: ratchet inspect --budget-usd 1
    """
    from console import analysis
    from console.progress import status_fields, status_line
    from ratchet import settings
    from ratchet.traces.patterns.inspection import results

    output, project = Output(as_json), settings.load(Path.cwd(), options.settings_among(context))
    job = analysis.run("Inspection", project, output)
    fields = status_fields(job)
    if result := results.find(job.id, "result"):
        fields |= result.model_dump(include={"buckets", "new_patterns", "bugs", "model"})
        fields |= {"coverage_before": result.before.share, "coverage": result.after.share}
    output.row(fields, None if result else status_line(job))
    raise typer.Exit(int(result is None))


@commands.command(rich_help_panel=_PANEL)
def behaviours(
    context: typer.Context,
    model: options.ModelName = None,
    budget_usd: options.BudgetUsd = None,
    as_json: options.Json = False,
) -> None:
    """Group new operations by intent, score each group's health, and suggest improvements.

    Example: ratchet behaviours --json
    """
    from console import analysis
    from ratchet import settings
    from ratchet.traces.behaviours.behaviour import worst_first

    output, project = Output(as_json), settings.load(Path.cwd(), options.settings_among(context))
    job = analysis.run("Behaviours", project, output)
    rows = []
    for behaviour in worst_first():
        if health := behaviour.health:
            verdict = {"score": health.score, "healthy": health.healthy}
            own = behaviour.model_dump(exclude={"health", "advised_on"})
            output.row(own | health.model_dump() | verdict)
            state = "healthy" if health.healthy else "unhealthy"
            faults = ", ".join(health.flags)
            rows.append((behaviour.name, health.operations, health.score, state, faults))
    if rows and not as_json:
        output.table(("BEHAVIOUR", "OPERATIONS", "SCORE", "HEALTH", "FAULTS"), rows)
    raise typer.Exit(int(job.status.outcome in (None, "cancelled")))
