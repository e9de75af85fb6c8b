"""`ratchet check`."""

from pathlib import Path
from typing import Annotated

import typer

from console import options
from console.output import Output

commands = typer.Typer()


@commands.command(rich_help_panel="Improve skills", context_settings={"allow_extra_args": True})
def check(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]", help="Default: the skills in ratchet.toml, or this folder."
        ),
    ] = None,
    package: Annotated[
        list[str] | None,
        typer.Option("--package", metavar="SPEC", help="Run examples in a browser with these."),
    ] = None,
    command: Annotated[
        str | None, typer.Option(help="Run examples with this, such as 'python3 {file}'.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="Of the examples to run, if the command does not tell.")
    ] = None,
    skill: options.SkillName = None,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Fail only on faults that REF did not have.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML there.")
    ] = None,
    show_all: Annotated[
        bool, typer.Option("--all", help="List every block, and why it was not run.")
    ] = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Have a model mend broken examples, in a pull request.")
    ] = False,
    model: options.ModelName = None,
    budget_usd: options.BudgetUsd = None,
    as_json: options.Json = False,
) -> None:
    """Lint a skill's documents and run their examples. Needs no model.

    Example: ratchet check skills/charts --package @antv/g2@5 --since main
    """
    from console import checks
    from ratchet import settings
    from ratchet.check.sources import Verifiers
    from ratchet.errors import BadInputError
    from ratchet.verify.command import CommandRunner
    from ratchet.verify.settings import Verification

    if context.args and not package:
        raise typer.BadParameter(f"unexpected argument {context.args[0]}")
    if fix and (since or junit):
        raise BadInputError("--fix mends every broken example, so it takes no --since or --junit.")
    if command is not None and "{file}" not in command:
        raise BadInputError("--command must name the example, as in 'python3 {file}'.")
    flags: dict[str, object] = {"packages": (*package, *context.args)} if package else {}
    if command:
        flags |= {"example_command": command, "language": language, "answer_file": None}
        if not CommandRunner(Verification(command=command).but(language=language)).languages:
            raise BadInputError(
                "The command does not tell the examples' language. Pass --language."
            )
    project = settings.load(folder or Path.cwd(), options.settings_among(context))
    verifiers, output = Verifiers(project, flags), Output(as_json)
    folders = checks.folders(project, folder, skill)
    if fix:
        from console.mending import mend

        raise typer.Exit(max(mend(each, verifiers, output) for each in folders))
    raise typer.Exit(checks.run(checks.Check(folders, verifiers, since, junit, show_all), output))
