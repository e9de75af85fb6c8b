"""Finds the skills below a folder, and which case files belong to each."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pygit2

from ratchet.cases.case import Case
from ratchet.cases.files import MAX_CASES, read_cases
from ratchet.cases.formats import promptfoo
from ratchet.cases.syntax import SUFFIXES, open_cases
from ratchet.errors import BadInputError
from ratchet.knowledge.base import FOREIGN_FOLDERS, KnowledgeBase
from ratchet.knowledge.document import MAIN
from ratchet.knowledge.examples import Example
from ratchet.onboarding import imports

_CASE_KEY = re.compile(rb"(?i)\b(?:prompts?|codeString|should_trigger|vars|__expected\d*)\b")
_CASE_WORD = re.compile(r"(?<![a-z])(?:case|eval|test|prompt|trigger)", re.IGNORECASE)
_NO_CASES_HERE = re.compile(r"results?|outputs?|files|workflows|.*-workspace")
_GLANCE_BYTES = 1 << 20
_ENOUGH_DOCUMENTS = 200


@dataclass
class FoundSkill:
    name: str
    folder: Path
    base: KnowledgeBase
    case_files: list[Path] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    _prompts: set[str] = field(default_factory=set)

    def take(self, file: Path, cases: list[Case]) -> None:
        """Add a case file, unless it only repeats others. Raises if they cannot go together."""
        if (prompts := {case.prompt_hash for case in cases}) <= self._prompts:
            return
        together = [*self.cases, *cases]
        if len({case.id for case in together}) < len(together) or len(together) > MAX_CASES:
            together = read_cases([*self.case_files, file])
        self.cases, self._prompts = together, self._prompts | prompts
        self.case_files.append(file)

    @property
    def unchecked(self) -> int:
        """How many cases only a runner of the skill could verify."""
        return sum(not _has_checks(case) for case in self.cases)

    @cached_property
    def examples(self) -> list[Example]:
        """Those of an even spread of its documents, which is enough to tell shares by."""
        documents = list(self.base.documents.values())
        spread = documents[:: max(1, len(documents) // _ENOUGH_DOCUMENTS)]
        return [example for document in spread for example in document.examples]

    @cached_property
    def imports(self) -> Counter[str]:
        return imports.imported(imports.scripts(self.examples))


@dataclass(frozen=True)
class Survey:
    root: Path
    skills: list[FoundSkill]
    notes: list[str]
    """What was left out, and why."""


def survey(root: Path) -> Survey:
    files = list(_walk(root))
    found = Survey(root, [], [])
    folders = [file.parent for file in files if file.name == MAIN]
    for folder in folders:
        try:
            found.skills.append(_skill(folder, folders, root))
        except BadInputError as error:
            found.notes.append(f"Left out the skill in {folder}: {error}")
    if not found.skills:
        raise BadInputError(
            " ".join(found.notes)
            or f"There is no {MAIN} in or below {root}. A skill is a folder with a {MAIN}."
        )
    for file in files:
        if file.suffix.lower() in SUFFIXES and _may_hold_cases(file, found):
            _assign(file, found)
    manifests = [file for file in files if file.name == "package.json"]
    for skill in found.skills:
        nearest = sorted(manifests, key=lambda file: _distance(file, skill.folder))
        about = skill.base.documents[MAIN].field("description")
        names = imports.browser_packages(skill.examples, _references(skill.cases))
        skill.packages = [imports.with_version(name, nearest, about) for name in names]
    return found


def _walk(root: Path) -> Iterator[Path]:
    """The files that git would track. Hidden folders count: `.claude/skills` is a usual place."""
    git = None
    with suppress(pygit2.GitError):
        git = pygit2.Repository(str(root))

    def wanted(path: Path, suffix: str = "") -> bool:
        if git is None or git.is_bare or (top := Path(git.workdir).resolve()) not in path.parents:
            return True
        name = path.relative_to(top).as_posix()
        tracked = not git.head_is_unborn and name in git.head.peel(pygit2.Tree)
        return tracked or not git.path_is_ignored(name + suffix)

    for here, folders, names in os.walk(root):
        folders[:] = sorted(
            name
            for name in folders
            if name not in FOREIGN_FOLDERS and wanted(Path(here, name), "/")
        )
        paths = (Path(here, n) for n in sorted(names) if n == MAIN or n.lower().endswith(SUFFIXES))
        yield from (path for path in paths if path.is_file() and wanted(path))


def _skill(folder: Path, folders: Sequence[Path], root: Path) -> FoundSkill:
    base = KnowledgeBase.from_folder(folder)
    if base.main is None:
        raise BadInputError(f"its {MAIN} is a link.")
    name = folder.name
    if folder == root:
        name = base.main.field("name") or name
    elif sum(other.name == name for other in folders) > 1:
        name = "-".join(part.lstrip(".") for part in folder.relative_to(root).parts)
    return FoundSkill(name, folder, base)


def _may_hold_cases(file: Path, found: Survey) -> bool:
    for folder in file.parents:
        if any(skill.folder.is_relative_to(folder) for skill in found.skills):
            break
        if _NO_CASES_HERE.fullmatch(folder.name):
            return False
    with suppress(OSError), file.open("rb") as opened:
        glance = opened.read(_GLANCE_BYTES).replace(b"\0", b"")  # UTF-16 deserves its message
        return bool(_CASE_KEY.search(glance))
    return False


def _assign(file: Path, found: Survey) -> None:
    place = file.relative_to(found.root).as_posix()
    try:
        if _is_part_of_a_configuration(file, found.root):
            return
        cases = read_cases([file])
        if not (any(map(_has_checks, cases)) or _references(cases) or _CASE_WORD.search(place)):
            return
        if (skill := _owner(file, imports.imported(_references(cases)), found)) is None:
            raise BadInputError(f"{file}: it is not clear which skill its cases are for.")
        skill.take(file, cases)
    except BadInputError as error:
        if _CASE_WORD.search(place):
            found.notes.append(f"Left out {error}")


def _is_part_of_a_configuration(file: Path, root: Path) -> bool:
    above = (folder for folder in file.parents if folder.is_relative_to(root))
    if not any(any(folder.glob("promptfooconfig.*")) for folder in above):
        return False
    opened = open_cases(file)
    return promptfoo.recognises(opened) and not opened.heading


def _has_checks(case: Case) -> bool:
    return bool(case.assertions or case.command) or case.should_trigger is not None


def _references(cases: Sequence[Case]) -> list[str]:
    return [case.reference for case in cases if case.reference]


def _owner(file: Path, needs: Counter[str], found: Survey) -> FoundSkill | None:
    """Each kind of evidence narrows the skills down, the strongest first."""
    named = open_cases(file).heading.get("skill_name")
    words = _words(file.relative_to(found.root).with_suffix("").as_posix())
    main_import = needs.most_common(1)[0][0] if needs else ""

    def evidence(skill: FoundSkill) -> tuple[int, bool, float, int]:
        inside = skill.folder in file.parents and skill.folder != found.root
        return (
            len(skill.folder.parts) if inside else 0,
            named in (skill.name, skill.base.documents[MAIN].field("name")),
            round(skill.imports[main_import] / max(1, skill.imports.total()), 1),
            len(words & _words(skill.name)),
        )

    ranked = sorted(found.skills, key=evidence, reverse=True)
    best = evidence(ranked[0])
    if len(ranked) > 1:
        return ranked[0] if best > evidence(ranked[1]) else None
    for_another = bool(named) or bool(needs and ranked[0].imports)
    return ranked[0] if any(best[:3]) or ranked[0].imports[main_import] or not for_another else None


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower())) - {"skill", "skills"}


def _distance(file: Path, folder: Path) -> tuple[bool, int]:
    """Those above the folder come first, the nearest of them first."""
    steps = Path(os.path.relpath(file.parent, folder)).parts
    return any(step != ".." for step in steps), len(steps)
