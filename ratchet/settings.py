"""A project's settings: flag, then `RATCHET_*` variable, then `ratchet.toml`, then default."""

import tomllib
from difflib import get_close_matches
from glob import glob
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

from ratchet.attempts.settings import Generation
from ratchet.control.rules import Rules
from ratchet.errors import BadInputError, explain
from ratchet.git.settings import ForgeSettings
from ratchet.models.role import Models, Role
from ratchet.record import Record
from ratchet.repair.settings import Editing
from ratchet.text import read_text
from ratchet.traces.replay.settings import AgentSettings
from ratchet.traces.settings import TraceSettings
from ratchet.verify.settings import Verification

FILE_NAME = "ratchet.toml"

Retrieval = Literal["tool-call", "bm25", "context7", "none"]


class Skill(Verification, Generation, Editing):
    """One `[skills.NAME]` table. Paths are relative to `ratchet.toml`."""

    path: str = Field(min_length=1)
    cases: tuple[str, ...] = ()
    references: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _one_or_many(cls, table: Any) -> Any:
        lists = ("cases", "references", "packages", "readable")
        if not isinstance(table, dict):
            return table
        return {k: [v] if k in lists and isinstance(v, str) else v for k, v in table.items()}

    def placed_in(self, root: Path) -> Self:
        """With its paths as git spells them, and the patterns in `cases` expanded."""

        def spelled(path: str) -> str:
            return path.replace("\\", "/")

        def files(pattern: str) -> list[str]:
            if (root / pattern).exists():
                return [pattern]
            found = glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 - may be absolute
            return sorted(found) or [pattern]

        return self.but(
            root=root / (self.root or ""),
            path=spelled(self.path),
            cases=tuple(file for pattern in self.cases for file in files(spelled(pattern))),
            references=tuple(map(spelled, self.references)),
        )


class Settings(Rules):
    model: str | None = None
    models: Models = Models()
    retrieval: Retrieval = "tool-call"
    top_documents: int = Field(default=5, ge=1, le=50)
    sample: int = Field(default=50, ge=1)
    seed: int = 0
    hold_out: float = Field(default=0.25, ge=0, le=0.5)
    budget_usd: float = Field(default=20, gt=0)
    budget_tokens: int = Field(default=100_000_000, gt=0)
    forge: ForgeSettings = ForgeSettings()
    traces: TraceSettings = TraceSettings()
    agent: AgentSettings = AgentSettings()
    skills: dict[str, Skill] = {}

    @model_validator(mode="after")
    def _scaled_gains_are_stable(self) -> Self:
        for _, role in self.models:
            self.pid.scaled(role.gain_scale)
        return self


class Project(Record):
    """The settings, and the folder that their paths start from."""

    root: Path
    settings: Settings
    flags: dict[str, Any] = {}
    """Those of the settings that the command line gave."""

    def skill_name(self, wanted: str | None) -> str:
        names = list(self.settings.skills)
        if not names:
            raise BadInputError(
                f"No skill is set up in {self.root / FILE_NAME}. Run `ratchet init` there."
            )
        if wanted is None and len(names) == 1:
            return names[0]
        if wanted is None or wanted not in names:
            problem = f"There is no skill {wanted!r}" if wanted else "There are several skills"
            raise BadInputError(f"{problem}. Pass --skill with one of: {', '.join(names)}.")
        return wanted


def load(start: Path, flags: dict[str, Any] | None = None) -> Project:
    """Read the nearest `ratchet.toml` at or above `start`. Flags that are None were not given."""
    start = start.resolve()
    root = next((f for f in (start, *start.parents) if (f / FILE_NAME).is_file()), start)
    file = root / FILE_NAME
    try:
        written = tomllib.loads(read_text(file, limit_mb=1)) if file.is_file() else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInputError(f"{file}: not valid TOML: {error}.") from error
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    table: dict[str, Any] = {}
    for source, layer in ((file, written), ("A RATCHET_* variable", _variables()), ("", given)):
        if layer.get("model"):
            # `model` sets every role that its own layer, or a higher one, does not name.
            layer = _merge({"models": Models.naming(layer["model"])}, layer)
        table = _merge(table, layer)
        try:
            settings = Settings.model_validate(table)
        except ValidationError as error:
            said = f"{explain(error)}{_hint(error)}"
            raise BadInputError(f"{source or 'An option'}: {said}.") from error
    skills = {name: skill.placed_in(root) for name, skill in settings.skills.items()}
    return Project(root=root, settings=settings.but(skills=skills), flags=given)


def _hint(error: ValidationError) -> str:
    """A line added at the end of the file lands in its last table, which is easy to miss."""
    unknown = (item["loc"] for item in error.errors() if item["type"] == "extra_forbidden")
    if not (place := next(unknown, None)):
        return ""
    if len(place) > 1 and place[-1] in Settings.model_fields:
        return f". `{place[-1]}` belongs above the first [table]"
    known = [*Settings.model_fields, *Skill.model_fields, *Role.model_fields]
    close = get_close_matches(str(place[-1]), [name for name in known if name != place[-1]], 1)
    return f". The closest name is `{close[0]}`" if close else ""


def _variables() -> dict[str, Any]:
    class Variables(BaseSettings, Settings):  # type: ignore[misc]
        pass

    try:
        return EnvSettingsSource(
            Variables, env_prefix="RATCHET_", env_nested_delimiter="__", env_ignore_empty=True
        )()
    except SettingsError as error:
        raise BadInputError(f"A RATCHET_* variable: {error}.") from error


def _merge(low: dict[str, Any], high: dict[str, Any]) -> dict[str, Any]:
    return low | {
        name: _merge(low[name], value)
        if isinstance(value, dict) and isinstance(low.get(name), dict)
        else value
        for name, value in high.items()
    }
