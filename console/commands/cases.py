"""`ratchet cases list`, `coverage` and `draft`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from console import options
from console.output import Output

if TYPE_CHECKING:
    from ratchet.cases.case import Case
    from ratchet.knowledge.base import KnowledgeBase
    from ratchet.settings import Project

commands = typer.Typer()
_cases = typer.Typer(no_args_is_help=True)
commands.add_typer(
    _cases,
    name="cases",
    help="List cases, find what they leave out, and draft more.\n\nExample: ratchet cases list",
    rich_help_panel="Improve skills",
)


@_cases.command("list")
def list_cases(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Default: the skill's.")
    ] = None,
    skill: options.SkillName = None,
    as_json: options.Json = False,
) -> None:
    """Show the cases as they are understood, and which are held out.

    Example: ratchet cases list --json
    """
    from ratchet import settings
    from ratchet.cases import split
    from ratchet.cases.files import read_cases
    from ratchet.text import counted

    project, output = settings.load(Path.cwd()), Output(as_json)
    found = read_cases(files) if files else _cases_of(project, project.skill_name(skill))
    held = set(split.split(found, hold_out=project.settings.hold_out, size=None, seed=0).held_out)
    for case in found:
        fields = case.model_dump(mode="json", exclude_defaults=True)
        output.row(fields | {"held_out": case.id in held})
    if found and not as_json:
        rows = (
            (c.id, "held out" * (c.id in held), _checks(c), " ".join(c.prompt[:200].split())[:60])
            for c in found
        )
        output.table(("ID", "SIDE", "CHECKS", "PROMPT"), rows)
    for ids in split.twins(found):
        output.warn(f"These cases have one prompt: {', '.join(ids)}.")
    hint = "" if found else " `ratchet cases draft` writes some for review."
    output.say(f"{counted(len(found), 'case')}, {len(held)} held out.{hint}")


@_cases.command()
def coverage(
    skill: options.SkillName = None,
    every: Annotated[bool, typer.Option("--all", help="Also those that are read.")] = False,
    as_json: options.Json = False,
) -> None:
    """List the documents that no case reads. Calls no model.

    Example: ratchet cases coverage --all
    """
    from contextlib import suppress

    from ratchet import settings
    from ratchet.campaign.snapshot import subject
    from ratchet.cases.coverage import measure
    from ratchet.errors import BadInputError
    from ratchet.git.repository import Repository
    from ratchet.store import jobs
    from ratchet.text import counted

    project, output, earlier = settings.load(Path.cwd()), Output(as_json), []
    name = project.skill_name(skill)
    with suppress(BadInputError):  # without a repository, nothing has run yet
        about = subject(Repository.discover(project.root).root, name)
        earlier = [job.id for job in jobs.newest_first() if job.subject == about]
    top = project.settings.top_documents
    found = measure(_documents_of(project, name), _cases_of(project, name), top, earlier)
    for path, count in found.readers.items():
        if every or not count:
            output.row({"path": path, "cases": count}, f"{count:>5}  {path}" if every else path)
    unread = list(found.readers.values()).count(0)
    output.say(
        f"No case reads {unread} of {counted(len(found.readers), 'reference')}. That goes by the"
        f" latest attempts of {counted(found.observed, 'case')}, and by a search for the prompt"
        f" of {found.estimated} never answered."
    )


@_cases.command()
def draft(
    context: typer.Context,
    skill: options.SkillName = None,
    count: Annotated[int, typer.Option(min=1, max=200, help="How many to ask for.")] = 20,
    out: Annotated[
        Path | None, typer.Option(help="A new YAML file. Default: SKILL-cases.yaml.")
    ] = None,
    model: options.ModelName = None,
    budget_usd: options.BudgetUsd = None,
    as_json: options.Json = False,
) -> None:
    """Have the editor model write prompts and checks, for you to review.

    Example: ratchet cases draft --count 30
    """
    import asyncio
    import re

    from console import drafting
    from ratchet import settings
    from ratchet.cases.drafting import plan
    from ratchet.errors import BadInputError
    from ratchet.verify.runners import runners

    project = settings.load(Path.cwd(), options.settings_among(context))
    name, chosen = project.skill_name(skill), project.settings
    file = out.absolute() if out else project.root / re.sub(r"[/\\]", "-", f"{name}-cases.yaml")
    if file.exists() or file.suffix not in (".yaml", ".yml"):
        raise BadInputError(f"Cannot write {file}. Pass --out with the name of a new .yaml file.")
    environments = [runner.environment for runner in runners(chosen.skills[name])]
    base, existing = _documents_of(project, name), _cases_of(project, name)
    brief = plan(base, existing, count, chosen.models.editor, environments)
    raise typer.Exit(asyncio.run(drafting.draft(brief, project, file, Output(as_json))))


def _cases_of(project: "Project", name: str) -> "list[Case]":
    from ratchet.cases.files import read_cases

    return read_cases([project.root / path for path in project.settings.skills[name].cases])


def _documents_of(project: "Project", name: str) -> "KnowledgeBase":
    from ratchet.errors import BadInputError
    from ratchet.knowledge.base import KnowledgeBase

    folder = project.root / project.settings.skills[name].path
    if (base := KnowledgeBase.from_folder(folder)).main is None:
        raise BadInputError(f"There is no SKILL.md in {folder}. Mend `path` in ratchet.toml.")
    return base


def _checks(case: "Case") -> str:
    if case.should_trigger is not None:
        return "triggers" if case.should_trigger else "does not trigger"
    return ", ".join(dict.fromkeys(check.type for check in case.assertions)) or "runs"
