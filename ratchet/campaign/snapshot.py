"""Checks a project and snapshots it, so that bad input is found before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ratchet.campaign import needs, references
from ratchet.campaign.spec import Listing, Spec, specs
from ratchet.cases import split
from ratchet.cases.case import Case, cases
from ratchet.cases.files import read_cases
from ratchet.control.rounds import Head
from ratchet.control.status import Amount, Status
from ratchet.errors import BadInputError
from ratchet.git import publisher
from ratchet.git.repository import Repository, Tree
from ratchet.knowledge import revisions
from ratchet.knowledge.document import MAIN, Document, is_document
from ratchet.models.folders import is_secret
from ratchet.settings import FILE_NAME, Project
from ratchet.store import jobs
from ratchet.text import counted, read_text
from ratchet.verify import runners, scope


@dataclass(frozen=True)
class Selection:
    """Which cases to run. With neither field, the settings' seeded sample."""

    full: bool = False
    ids: Sequence[str] = ()


@dataclass(frozen=True)
class Snapshot:
    spec: Spec
    cases: list[Case]
    warnings: list[str]
    variables: tuple[str, ...]

    @property
    def sample(self) -> list[Case]:
        chosen = set(self.spec.split.sample)
        return [case for case in self.cases if case.id in chosen]

    def store(self, kind: str) -> Status:
        """Make it a job, which is then ready to be started."""
        settings = self.spec.settings
        status = Status(
            id=jobs.new_id(self.spec.skill_name),
            variables=self.variables,
            budget=Amount(usd=settings.budget_usd, tokens=settings.budget_tokens),
        )
        cases.add(status.id, *self.cases)
        specs.add(status.id, self.spec)
        jobs.create(kind, subject(Path(self.spec.repository), self.spec.skill_name), status)
        return status


def subject(repository: Path, skill_name: str) -> str:
    return f"{skill_name} in {repository}"


def take(
    project: Project, name: str, selection: Selection | None, working_tree: bool = False
) -> Snapshot:
    """Snapshot the skill at HEAD, or as it is on disk. With no selection, no case is read."""
    settings, skill = project.settings, project.settings.skills[name]
    repository = Repository.discover(project.root)
    folder = repository.folder_of(project.root / skill.path)
    commit = repository.commit_id("HEAD")

    def tree_of(folder: str) -> Tree:
        return repository.working_tree(folder) if working_tree else repository.tree(commit, folder)

    tree = tree_of(folder)
    warnings = store_tree(tree, folder)
    if not working_tree and (dirty := repository.uncommitted(folder)):
        warnings.append(
            f"A campaign starts from the last commit, so it will not see your changes to"
            f" {counted(len(dirty), 'file')}: {', '.join(dirty[:5])}."
        )

    case_files = [project.root / path for path in skill.cases]
    if selection and not case_files:
        raise BadInputError(
            f"The skill {name} has no cases. Name a file of them in `cases` in {FILE_NAME}, or"
            " have some written by `ratchet cases draft`."
        )
    found = read_cases(case_files) if selection else []
    warnings += [f"These cases have one prompt: {', '.join(ids)}." for ids in split.twins(found)]
    scope.require(skill, settings.models.judge, found)
    if settings.retrieval == "context7" and not skill.context7_library:
        raise BadInputError(
            f"Retrieval context7 needs `context7_library` for the skill in {FILE_NAME}, such as"
            ' "/antvis/g2".'
        )
    chosen = split.split(
        found,
        hold_out=settings.hold_out,
        size=None if selection and selection.full else settings.sample,
        seed=settings.seed,
        ids=selection.ids if selection else (),
    )
    rivals = {
        other: tree_of(repository.folder_of(project.root / table.path))
        for other, table in settings.skills.items()
        if other != name and any(case.should_trigger is not None for case in found)
    }
    spec = Spec(
        skill_name=name,
        settings=settings.but(
            skills={name: runners.pin(skill.but(root=skill.root or project.root))}
        ),
        repository=str(repository.root),
        identity=repository.identity,
        folder=folder,
        base=Head(commit=commit, revision=tree.id),
        base_branch=repository.branch,
        split=chosen,
        # The editor must not be able to look up the cases, least of all the held-out ones.
        references={
            known_as: references.archive(project.root / path, leave_out=case_files)
            for known_as, path in references.named(skill.references).items()
        },
        instructions=read_text(project.root / skill.instructions) if skill.instructions else None,
        house_rules=read_text(project.root / skill.house_rules) if skill.house_rules else None,
        project=repository.folder_of(project.root),
        case_files=_within(project.root / skill.path, case_files),
        other_skills=tuple(
            Listing.of(Document.from_bytes(f"{other}/{MAIN}", rival.files[MAIN]), other)
            for other, rival in rivals.items()
            if MAIN in rival.files
        ),
    )
    tokens = publisher.token_variables(repository, settings.forge)
    return Snapshot(spec, found, warnings, (*needs.of_campaign(spec, found).variables, *tokens))


def store_tree(tree: Tree, folder: str) -> list[str]:
    """Store a skill's files as a revision, and return what is wrong with its documents."""
    if MAIN not in tree.files:
        raise BadInputError(
            f"{folder}{MAIN} is not in the commit. Commit it, or mend `path` in {FILE_NAME}."
        )
    documents = [
        Document.from_bytes(folder + p, b) for p, b in tree.files.items() if is_document(p)
    ]
    # A working tree may hold a `.env` that was never meant to be committed.
    kept = {p: b for p, b in tree.files.items() if is_document(p) or not is_secret(Path(p))}
    revisions.save(tree.id, kept, tree.executable)
    return [
        f"{document.path}:{document.front_matter.problem_line}: {problem}."
        for document in documents
        if (problem := document.front_matter.problem)
    ] + [f"{folder}{path} is a link or a submodule, and is left out." for path in tree.left_out]


def _within(folder: Path, files: Sequence[Path]) -> tuple[str, ...]:
    root, resolved = folder.resolve(), [file.resolve() for file in files]
    return tuple(f.relative_to(root).as_posix() for f in resolved if f.is_relative_to(root))
