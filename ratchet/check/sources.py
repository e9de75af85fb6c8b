"""The documents to check, from disk or from a commit, and the verifiers that apply to each."""

import os
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from ratchet.errors import BadInputError
from ratchet.knowledge.base import read_folder
from ratchet.knowledge.document import is_document
from ratchet.settings import FILE_NAME, Project, Settings
from ratchet.verify.browser import local_packages
from ratchet.verify.settings import Verification


@dataclass(frozen=True)
class Verifiers:
    project: Project
    flags: Mapping[str, object] = field(default_factory=dict)
    """Settings from the command line, which apply to every document."""
    is_lost: Callable[[Path], bool] = lambda _: False
    """Whether a local package is no longer as it was. Git seldom holds its build."""
    snapshot: Callable[[tuple[str, ...], Path], tuple[str, ...]] = field(
        default_factory=lambda: cache(local_packages.snapshot)
    )
    """Shared by both sides of a comparison, so that a package is packed once."""

    def of(self, file: Path) -> Verification:
        """The settings of the innermost skill that holds the file."""
        skills = self._by_folder
        return self._as_of_now(skills[next((p for p in file.parents if p in skills), None)])

    @cached_property
    def _as_of_now(self) -> Callable[[Verification], Verification]:
        root = Path.cwd() if "packages" in self.flags else self.project.root

        @cache
        def settled(setup: Verification) -> Verification:
            lost = any(map(self.is_lost, local_packages.paths(setup.packages, root)))
            return setup.but(packages=() if lost else self.snapshot(setup.packages, root))

        return settled

    @cached_property
    def _by_folder(self) -> dict[Path | None, Verification]:
        root, names = self.project.root, Verification.model_fields
        found: dict[Path | None, Verification] = {None: Verification()}
        for skill in self.project.settings.skills.values():
            own = Verification(**{name: getattr(skill, name) for name in names})
            found[(root / skill.path).resolve()] = own
        return {folder: own.but(root=root, **self.flags) for folder, own in found.items()}


@dataclass(frozen=True)
class Source:
    folder: Path
    documents: Mapping[str, bytes]
    verifiers: Verifiers
    listed: frozenset[Path] | None = None
    """Every file and folder below `folder`, if they are a commit's and not the disk's."""

    def exists(self, path: Path) -> bool:
        if self.listed is not None and path.is_relative_to(self.folder):
            return path in self.listed
        return os.path.exists(path)  # noqa: PTH110 (Path.exists raises for a name that is too long)


def on_disk(folder: Path, verifiers: Verifiers) -> Source:
    if not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder. Give a skill's folder, or one above it.")
    folder = folder.resolve()
    if not (documents := sorted(read_folder(folder, follow_links=True))):
        raise BadInputError(f"{folder} holds no Markdown file. Give a skill's folder.")
    return Source(folder, dict(documents), verifiers)


def at_commit(reference: str, now: Source) -> Source:
    """The same folder as it was, under the `ratchet.toml` of that time if there was one."""
    from ratchet.git.repository import Repository

    repository, project = Repository.discover(now.folder), now.verifiers.project
    commit = repository.commit_id(reference)
    files = repository.tree(commit, repository.folder_of(now.folder)).files
    with suppress(KeyError, ValueError, BadInputError):  # absent, or no longer valid
        name = f"{commit}:{repository.folder_of(project.root)}{FILE_NAME}"
        written = repository.git.revparse_single(name).read_raw().decode("utf-8-sig")
        project = project.but(settings=Settings.model_validate(tomllib.loads(written)))
    paths = [now.folder / path for path in files]

    @cache
    def changed() -> list[Path]:
        return [repository.root / p for p in repository.changed_since(commit) if not is_document(p)]

    def is_lost(package: Path) -> bool:
        return not package.exists() or any(path.is_relative_to(package) for path in changed())

    return Source(
        now.folder,
        {path: data for path, data in files.items() if is_document(path)},
        replace(now.verifiers, project=project, is_lost=is_lost),
        frozenset([*paths, *(parent for path in paths for parent in path.parents)]),
    )
