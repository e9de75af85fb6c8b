"""`ratchet render`."""

from pathlib import Path
from typing import Annotated

import typer

from console import options
from console.output import Output

commands = typer.Typer()


@commands.command(rich_help_panel="Improve skills", context_settings=options.LOOSE_IDS)
def render(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(help="JSON Lines with `id` and `code`, or one .js, .ts or .html file."),
    ],
    package: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="An npm package to offer. Repeat it.")
    ] = None,
    screenshots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a picture of each program there.")
    ] = None,
    timeout_seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="The processor time that a program may use.")
    ] = 10,
    as_json: options.Json = False,
) -> None:
    """Run programs in a browser, and say which throw, draw no data or never finish.

    Example: ratchet render programs.jsonl --package echarts@6 --screenshots shots
    """
    import asyncio
    from collections import Counter

    from ratchet.text import counted
    from ratchet.verify.browser import batch, local_packages
    from ratchet.verify.browser.runner import BrowserRunner
    from ratchet.verify.settings import Verification

    if context.args and not package:
        raise typer.BadParameter(f"unexpected argument {context.args[0]}")
    specs = local_packages.snapshot((*(package or ()), *context.args), Path.cwd())
    runner = BrowserRunner(Verification(packages=specs, timeout_seconds=timeout_seconds))
    rows, output, tally = batch.read(file), Output(as_json), Counter[str]()

    async def show() -> None:
        async for row, result, picture in batch.run(rows, runner, screenshots):
            tally[result.verdict] += 1
            fields = {"id": row.id, "verdict": result.verdict, "error": result.error}
            fields |= {"line": result.line}
            place = f"{row.id}:{result.line}" if result.line else row.id
            text = (
                None if result.verdict == "pass" else f"{place}: {result.verdict}: {result.error}"
            )
            output.row({**fields, "console": result.console, "screenshot": picture}, text)

    asyncio.run(show())
    if not as_json:
        counts = ", ".join(f"{number} {verdict}" for verdict, number in tally.most_common())
        output.say(f"{counted(len(rows), 'program')}: {counts}.", "bold")
    raise typer.Exit(2 if tally["inconclusive"] else int(tally["pass"] < len(rows)))
